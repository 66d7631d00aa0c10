package order

import (
	"slices"
	"strconv"
	"strings"

	"tiffin/raftfsm/refusal"
)

// A restore can bring back a debt that has been paid since. The provider still has that payment, under the key that
// authorised it, so the key says that it was for a debt, and whose.

const debtKeyMark = "-debt"

// DebtPayerOf returns the member whose debt an authorisation's key was made for, if it was for a debt.
func DebtPayerOf(key string) (payer int, isForDebt bool) {
	_, rest, _ := strings.Cut(key, Authorise.String()+debtKeyMark)
	number, _, _ := strings.Cut(rest, "-")
	payer, err := strconv.Atoi(number)
	return payer, err == nil
}

// AdoptDebtPayment takes in a debt payment that a restore has lost, and has it looked up. Like any other, it
// then pays the debt or, if there is none, goes back to its card. One that the order knows of changes nothing.
func (c *Change) AdoptDebtPayment(intentID, key string, by Actor) error {
	o := c.Order
	payer, isForDebt := DebtPayerOf(key)
	first := o.firstPaymentOf(payer)
	if !isForDebt || !strings.HasPrefix(key, keyPrefix(o.ID())) || first == nil {
		return refusal.New(refusal.InvalidRequest, "key: it is not that of a debt payment for order %s", o.ID())
	}
	isKnown := func(p Payment) bool { return p.Intent.ID == intentID || p.Call != nil && p.Call.Key == key }
	if slices.ContainsFunc(o.Payments, isKnown) {
		return nil
	}
	c.Expire()
	c.followDebt(first)
	c.addDebtPayment(Payment{
		Payer: payer,
		// This is the least that an intent which exists can have come to.
		Intent:   Intent{ID: intentID, Hold: HoldNeedsAction},
		Due:      c.standingOf(first).Debt,
		LookUpAt: c.Now,
	}, by)
	return nil
}
