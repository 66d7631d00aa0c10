package fsmtest

import (
	"cmp"
	"strings"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

// customerOf returns the customer behind a payer. The payer asha#2 is asha's second try at paying her debt.
func customerOf(payer string) string {
	customerID, _, _ := strings.Cut(payer, "#")
	return customerID
}

var _ = declare("pay", payDebt)

// pay ORDER [payer=] [card=] pays a debt.
func payDebt(s *script, w words) raftfsm.Request {
	cmd := &command.PayDebt{ID: s.id(w.args[0]), MethodID: cmp.Or(w.take("card"), "card")}
	return raftfsm.Request{Actor: customer(s.bill(w).payer), Command: cmd}
}

var (
	_ = declare("suspend", suspendCustomer(true))
	_ = declare("reinstate", suspendCustomer(false))
)

// suspendCustomer makes the verb `VERB CUSTOMER`.
func suspendCustomer(suspended bool) verb {
	return func(_ *script, w words) raftfsm.Request {
		return raftfsm.Request{Actor: support, Command: &command.SuspendCustomer{CustomerID: w.args[0], Suspended: suspended}}
	}
}
