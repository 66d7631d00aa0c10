package configs

import (
	"cmp"
	"regexp"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
)

// MoneyStyle is how a city writes money for people.
type MoneyStyle struct {
	Currency string
	Locale   string // English if it is empty
}

// MoneyStyle returns the city's way of writing money.
func (c *City) MoneyStyle() MoneyStyle { return MoneyStyle{Currency: c.Currency, Locale: c.Locale} }

// Format writes an amount that is given in minor units, such as ₹1,20,000.50 or 12,50 €.
func (s MoneyStyle) Format(minorUnits int64) string {
	amount, _ := currency.NewAmountFromInt64(minorUnits, s.Currency) // the code was checked when the city was loaded
	return currency.NewFormatter(currency.NewLocale(cmp.Or(s.Locale, "en"))).Format(amount)
}

// plainLocale is a language, perhaps with a script and a region. The formatter would misread anything more.
var plainLocale = regexp.MustCompile(`^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?$`)

// completeLocale checks the city's locale, and gives it the spelling that browsers take.
func (c *City) completeLocale(f *file) {
	if c.Locale == "" {
		return
	}
	tag, err := language.Parse(c.Locale)
	if err != nil || !plainLocale.MatchString(tag.String()) {
		f.refuse("locale", `%q is not a language with an optional region, such as "en-IN" or "pt-BR"`, c.Locale)
		return
	}
	c.Locale = tag.String()
}
