package importer

import (
	"fmt"
	"regexp"
)

const (
	currencyWords = `rs|re|inr|rupees?|kr|kd|eur|euros?|usd|dollars?|gbp|pounds?|p|c|cents?|pence|chf|zł|extra|more|each`
	measureWords  = `inch(es)?|in|cm|mm|ml|cl|dl|l|ltr|lit(re|er)s?|g|gms?|grams?|kg|(fl\.? ?)?oz|lbs?|pcs?|pieces?|pack|slices?`
)

var (
	plainlyPriced = regexp.MustCompile(`(?i)[+\p{Sc}]\s*\d|\d\s*(\p{Sc}|(` + currencyWords + `)(\PL|$))|\b(rs|inr|kr)\.?\s*\d`)
	measure       = regexp.MustCompile(`(?i)\d+([.,/]\d+)?[ -]?((` + measureWords + `)(\PL|$)|["”″%])`)
	leadingCount  = regexp.MustCompile(`^\d{1,2}[ -]?\pL`)
	numberOrPlus  = regexp.MustCompile(`\p{Nd}|\+$`)
)

// mayHoldPrice tells whether a choice's name has a number that could be its price, as "Full 80" has.
// A measure is not one, as in "Large 12 inch", and nor is a count, as in "2 eggs".
func mayHoldPrice(name string) bool {
	name = measure.ReplaceAllString(name, " ")
	if plainlyPriced.MatchString(name) {
		return true
	}
	return numberOrPlus.MatchString(leadingCount.ReplaceAllString(name, ""))
}

func errHoldsPrice(name string) error {
	return fmt.Errorf(`%.40q seems to hold a price; write "Small | Large +1.50", and "+0" after a free choice with a number in its name`, name)
}
