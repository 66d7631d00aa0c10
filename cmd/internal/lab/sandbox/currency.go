package sandbox

import (
	"cmp"
	"fmt"
	"strings"
)

const usualMinimum = 50

// otherMinimums are in ISO 4217 minor units. They are kept apart from the gateway's
// table, so that each is a check on the other.
var otherMinimums = map[string]int64{
	"gbp": 30, "aed": 200, "myr": 200, "pln": 200, "ron": 200, "dkk": 250,
	"nok": 300, "sek": 300, "hkd": 400, "mxn": 1000, "thb": 1000, "czk": 1500, "huf": 17500,
}

// minorUnits converts from Stripe's units to those of ISO 4217.
func minorUnits(amount int64, currency string) int64 {
	switch currency {
	case "isk", "ugx":
		return amount / 100
	case "mga":
		return amount * 100
	default:
		return amount
	}
}

// stepOf is what every amount must be a multiple of, in Stripe's units.
func stepOf(currency string) int64 {
	switch currency {
	case "isk", "ugx":
		return 100
	case "bhd", "jod", "kwd", "omr", "tnd":
		return 10
	default:
		return 1
	}
}

func notAMultipleOfStep(param, currency string) reply {
	message := fmt.Sprintf("Amounts in %s must be multiples of %d.", strings.ToUpper(currency), stepOf(currency))
	return badRequest("", param, message)
}

func minimumOf(currency string) int64 { return cmp.Or(otherMinimums[currency], usualMinimum) }

func isBelowMinimum(amount int64, currency string) bool {
	return minorUnits(amount, currency) < minimumOf(currency)
}

func belowMinimum(param, currency string) reply {
	return badRequest("amount_too_small", param,
		fmt.Sprintf("The amount must be at least %d minor units of %s.",
			minimumOf(currency), strings.ToUpper(currency)))
}
