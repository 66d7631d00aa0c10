package gateway

import (
	"fmt"
	"math"
	"strings"

	"github.com/bojanz/currency"
)

// unit converts from a currency's ISO 4217 minor unit to the one Stripe counts in.
type unit struct {
	code  string // lower case, as Stripe writes it
	scale int64
}

func unitOf(code string) (unit, error) {
	isoDigits, known := currency.GetDigits(code)
	if !known {
		return unit{}, fmt.Errorf("currency %q is not an upper-case ISO 4217 code", code)
	}
	digits := stripeDigits(code)
	if digits < isoDigits {
		return unit{}, fmt.Errorf(
			"currency %s cannot be charged exactly: ISO 4217 gives it %d decimal places, and Stripe only %d",
			code, isoDigits, digits)
	}
	scale := int64(1)
	for range digits - isoDigits {
		scale *= 10
	}
	return unit{code: strings.ToLower(code), scale: scale}, nil
}

// stripeDigits gives ISK and UGX two decimal places, though ISO 4217 gives them none.
func stripeDigits(code string) uint8 {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	default:
		return 2
	}
}

// toStripe saturates instead of wrapping round, so that the provider refuses an
// absurd amount in the usual way.
func (u unit) toStripe(minor int64) (int64, error) {
	switch {
	case minor <= 0:
		return 0, fmt.Errorf("a call needs an amount above 0, not %d", minor)
	case minor > math.MaxInt64/u.scale:
		return math.MaxInt64, nil
	default:
		return minor * u.scale, nil
	}
}
