package refusal

// AmountRange checks that an amount of money lies from low to high.
func (c *Checker) AmountRange(field string, value, low, high int64) {
	if value < low || value > high {
		c.Fail(field, "must be from %d to %d, not %d", Amount(low), Amount(high), Amount(value))
	}
}
