package fsmtest

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/order"
)

// dealWithDebt returns a line about a debt that keeps somebody from ordering, or "" if it finds none.
func (w *workload) dealWithDebt() string {
	customerID := w.oneOf("asha", "asha", "asha", "ravi", "tara", "uma")
	id, debt := w.state().PayableDebt(customerID)
	if debt == 0 {
		return ""
	}
	o := w.state().Order(id)
	name := w.withNames(id.String())
	pay := "pay " + name + " payer=" + customerID + w.oneOf("", " card=whole", " card=3ds", " card=3ds", " card=saved-card")
	refund := fmt.Sprintf("refund %s-%d %d for=%s", name, 1+w.IntN(len(o.Children)), 1+w.Int64N(debt), customerID)
	adjust := w.oneOf("settle ", "write-off ") + name + w.oneOf("", " amount=33") + " payer=" + customerID
	bySupport := w.oneOf(refund, adjust)

	pending := slices.IndexFunc(o.Payments, func(p order.Payment) bool {
		return p.DebtStatus == order.DebtPending && o.Quote.Member(p.Payer).CustomerID == customerID
	})
	if pending < 0 {
		return w.oneOf(pay, pay, pay, bySupport)
	}
	try := &o.Payments[pending]
	payer := " payer=" + billOf(o, try).payer
	if try.Call != nil {
		call := "provider " + name + payer + w.oneOf("", "", "", "", " refuse=no", " reply=lost")
		return w.oneOf(call, call, call, call, bySupport, w.oneOf(pay, bySupport))
	}
	atTheBank := "meanwhile " + name + w.oneOf(" authenticated", " authenticated", " unauthenticated") + payer
	return w.oneOf(atTheBank, atTheBank, "webhook "+name+payer, "check "+name+payer, w.oneOf(pay, "wait 6m"))
}

// leaveDebt runs up a debt for a customer whom dealWithDebt leaves alone. It clears the others so soon that few outlast a run.
func (w *workload) leaveDebt() {
	for _, line := range []string{
		"place owing cafe/chai*5 as=customer:zoya", "provider owing", "accept owing", "provider owing refuse=card_declined",
		"provider owing", "force owing COOKING", "force owing CANCELLED fault=customer",
	} {
		w.step(line)
	}
}
