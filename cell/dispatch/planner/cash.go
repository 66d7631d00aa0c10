package planner

// mayCarryCash tells whether a courier could take a task's cash if they had no other to take.
func (t *task) mayCarryCash(r *route) bool {
	return t.Cash == 0 || r.Cash+t.Cash <= t.CashLimit
}

// withCashOf adds a trip's cash to what its courier has before it. It also tells whether
// the sum is within the limit of each cash job that they do not hold already.
func withCashOf(trip []stop, before int64) (after int64, allowed bool) {
	after = before
	for _, s := range trip {
		after += s.Cash
	}
	for _, s := range trip {
		if s.Cash > 0 && !s.held && after > s.CashLimit {
			return after, false
		}
	}
	return after, true
}
