package order

import "strconv"

// IdempotencyKey is the key under which the call is now sent. Key goes on naming the call itself.
func (c Call) IdempotencyKey() string {
	if c.Renewals == 0 {
		return c.Key
	}
	return c.Key + ":" + strconv.Itoa(c.Renewals)
}

// RenewKey gives an open call its next idempotency key. The provider has stored a rejection under the present one,
// so that key has moved no money, and would get the same answer even after the cause has been put right.
// Hearing of the same spent key twice changes nothing.
func (c *Change) RenewKey(spent string) {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.Call != nil && p.Call.IdempotencyKey() == spent {
			renewed := *p.Call
			renewed.Renewals++
			p.Call = &renewed
		}
	}
}
