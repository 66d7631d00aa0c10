package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"
)

const minorPrices = "minor"

// typedSigns are currency signs that are common in price lists, though no locale prints them.
var typedSigns = map[string][]string{"INR": {"Rs"}, "KWD": {"KD"}}

var (
	// "80 120" and "80,120,150" could be lists of prices, which "25 000" and "1 200,50" could not.
	severalAmounts = regexp.MustCompile(`^\D*([1-9]\d*( [1-9]\d\d)+|[1-9]\d+( [1-9]\d\d)+[.,]\d+|[1-9]\d*(,[1-9]\d{1,2}){2,})\D*$`)
	minorUnitNames = []string{"minor units", "cents", "pence", "paise"}
)

// pricing turns a file's prices into minor units of a city's currency.
type pricing struct {
	currency string
	decimals int
	signs    []string
	stated   string // "decimal", minorPrices, or "" if nobody has said
}

func newPricing(code, stated string) *pricing {
	decimals, _ := currency.GetDigits(code)
	sign, _ := currency.GetSymbol(code, currency.NewLocale("en"))
	p := &pricing{currency: code, decimals: int(decimals), signs: append([]string{code, sign}, typedSigns[code]...), stated: stated}
	if unit, err := cldr.ParseISO(code); err == nil {
		p.signs = append(p.signs, fmt.Sprint(cldr.NarrowSymbol(unit)))
	}
	return p
}

func (p *pricing) minorUnits(c cell) (int64, error) {
	if c.text == "" {
		return 0, errors.New("is required")
	}
	if p.stated == minorPrices {
		if strings.Trim(c.text, "0123456789") != "" {
			return 0, fmt.Errorf("%.40q is not a whole number of minor units", c.text)
		}
		return c.scaled(0, minorUnitNames...)
	}
	if severalAmounts.MatchString(c.text) {
		return 0, fmt.Errorf("%.40q could be one amount or several; write one, with no thousands mark", c.text)
	}
	price, err := c.scaled(p.decimals, p.signs...)
	wholeJSONNumber := c.kind == '0' && !strings.Contains(c.text, ".")
	if wholeJSONNumber && price > 0 && p.decimals > 0 && p.stated == "" {
		return 0, fmt.Errorf("%s could be %s or minor units; say which with --prices decimal or --prices minor", c.text, p.currency)
	}
	return price, err
}

// priceOf returns what a row sells for: its price or, if that is lower, its sale price.
func (p *pricing) priceOf(r *row) int64 {
	price, err := p.minorUnits(r.cells["price"])
	r.check("price", err)
	if !r.has("salePrice") {
		return price
	}
	salePrice, err := p.minorUnits(r.cells["salePrice"])
	r.check("salePrice", err)
	if err != nil || salePrice >= price {
		return price
	}
	r.notice("it sells at its sale price of %s, not at %s, until the next import", r.text("salePrice"), r.text("price"))
	return salePrice
}

// checkCurrency refuses a currency that a file names, unless it is the city's.
func (p *pricing) checkCurrency(named string) error {
	if named != "" && !strings.EqualFold(named, p.currency) {
		return fmt.Errorf("the prices are in %.20q, and the city's currency is %s", named, p.currency)
	}
	return nil
}

// same tells whether two cells hold one amount, however each is written.
func (p *pricing) same(a, b string) bool {
	first, firstErr := p.minorUnits(cell{text: a})
	second, secondErr := p.minorUnits(cell{text: b})
	return a == b || firstErr == nil && secondErr == nil && first == second
}
