package gateway

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/bojanz/currency"

	"tiffin/raftfsm/order"
)

const usualMinimum = 50

// otherMinimums are the rows of Stripe's table that differ from usualMinimum.
var otherMinimums = map[string]int64{
	"aed": 200, "czk": 1500, "dkk": 250, "gbp": 30, "hkd": 400, "huf": 17500,
	"mxn": 1000, "myr": 200, "nok": 300, "pln": 200, "ron": 200, "sek": 300, "thb": 1000,
}

// Terms are the amounts that the provider can move in the gateway's currency.
func (g *Gateway) Terms() order.Terms {
	minimum := cmp.Or(g.config.MinimumAmount, otherMinimums[g.unit.code], usualMinimum)
	step := g.unit.step
	return order.Terms{Minimum: (minimum + step - 1) / step * step, Step: step}
}

// unit converts between a currency's ISO 4217 minor unit and the one Stripe counts in.
type unit struct {
	code       string // lower case, as Stripe writes it
	step       int64  // the least amount that can move, in minor units
	stripeStep int64  // the same amount in Stripe's units
}

// CheckCurrency refuses a currency that the provider cannot charge exactly.
func CheckCurrency(code string) error {
	_, err := unitOf(code)
	return err
}

func unitOf(code string) (unit, error) {
	digits, known := currency.GetDigits(code)
	if !known {
		return unit{}, fmt.Errorf("currency %q is not an upper-case ISO 4217 code", code)
	}
	u := unit{code: strings.ToLower(code), step: 1, stripeStep: 1}
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		// Neither side has decimal places.
	case "BHD", "JOD", "KWD", "OMR", "TND":
		u.step, u.stripeStep = 10, 10
	case "MGA":
		u.step = 100
	default:
		// Stripe has two decimal places, even where ISO 4217 has none, as for ISK and UGX.
		if digits > 2 {
			return unit{}, fmt.Errorf("currency %s cannot be charged exactly: it has %d decimal places, and Stripe only 2", code, digits)
		}
		for range 2 - digits {
			u.stripeStep *= 10
		}
	}
	return u, nil
}

// toStripe converts an amount to Stripe's unit. It saturates instead of overflowing,
// so that the provider refuses an absurd amount in the usual way.
func (u unit) toStripe(minor int64) (int64, error) {
	switch {
	case minor <= 0 || minor%u.step != 0:
		return 0, fmt.Errorf("a call needs an amount above 0 in steps of %d, not %d", u.step, minor)
	case minor/u.step > math.MaxInt64/u.stripeStep:
		return math.MaxInt64, nil
	default:
		return minor / u.step * u.stripeStep, nil
	}
}

func (u unit) fromStripe(amount int64) int64 { return amount * u.step / u.stripeStep }
