package importer

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"tiffin/raftfsm/catalog"
)

// withTax gives an item the rate in its row, from whichever column has it.
func withTax(item catalog.Item, r *row) catalog.Item {
	item.TaxBasisPoints = r.whole("taxBasisPoints")
	item.TaxPartsPerMillion = r.whole("taxPartsPerMillion")
	if r.has("tax") {
		for _, other := range []string{"taxBasisPoints", "taxPartsPerMillion"} {
			if r.has(other) {
				r.fail("tax: give it or %s, not both", other)
			}
		}
		var err error
		item.TaxPartsPerMillion, err = partsPerMillion(r.cells["tax"])
		r.check("tax", err)
	}
	return item.WithOneTaxRate()
}

// partsPerMillion reads a percentage.
func partsPerMillion(c cell) (int64, error) {
	typed := c.text
	// No rate reaches a thousand, so the comma in 8,875 can only be a decimal mark.
	c.text = strings.Replace(c.text, ",", ".", 1)
	// A spreadsheet may have saved a percentage as a fraction of 1, which has two decimals more.
	asFraction, err := c.scaled(6)
	if err == nil && asFraction > 0 && asFraction < catalog.MaxTaxRate {
		percent := big.NewRat(asFraction*100, catalog.MaxTaxRate)
		places, _ := percent.FloatPrec()
		return 0, fmt.Errorf("%.40q could be %s%% or %s%%; write it with a %% sign", typed, typed, percent.FloatString(places))
	}
	rate, err := c.scaled(4, "%", "percent")
	if rate > catalog.MaxTaxRate {
		return 0, fmt.Errorf("%.40q is more than 100%%", typed)
	}
	return rate, err
}

// applyUsualTax gives a rate to a row that has none, unless an export marks it as untaxed.
func applyUsualTax(t *table, r *row, rate string) {
	if hasTaxRate(r) || r.isNo("taxable") {
		return
	}
	r.replace("tax", rate)
	if rate == "" && t.export != nil {
		t.notice("items for which it gives no tax rate are not taxed; --tax gives them one")
	}
}

// setTax gives a row a rate in parts per million, unless the shop has added a column for it.
func setTax(r *row, rate int64) {
	if !hasTaxRate(r) {
		r.replace("taxPartsPerMillion", strconv.FormatInt(rate, 10))
	}
}

func hasTaxRate(r *row) bool {
	return r.has("tax") || r.has("taxBasisPoints") || r.has("taxPartsPerMillion")
}
