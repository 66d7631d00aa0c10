package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"
)

const minorPrices = "minor"

// typedSigns are currency signs that are common in price lists, though no locale prints them.
var typedSigns = map[string][]string{"INR": {"Rs"}, "KWD": {"KD"}}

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
		return c.scaled(0)
	}
	price, err := c.scaled(p.decimals, p.signs...)
	wholeJSONNumber := c.kind == '0' && !strings.Contains(c.text, ".")
	if wholeJSONNumber && price > 0 && p.decimals > 0 && p.stated == "" {
		return 0, fmt.Errorf("%s could be %s or minor units; say which with --prices decimal or --prices minor", c.text, p.currency)
	}
	return price, err
}

// checkCurrency refuses a currency that a file names, unless it is the city's.
func (p *pricing) checkCurrency(named string) error {
	if named != "" && !strings.EqualFold(named, p.currency) {
		return fmt.Errorf("the prices are in %.20q, and the city's currency is %s", named, p.currency)
	}
	return nil
}
