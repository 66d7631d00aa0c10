package money

// Fraction is amount × part / whole, rounded down. None may be below 0, and part must be at most whole.
func Fraction(amount, part, whole int64) int64 {
	if part == 0 {
		return 0
	}
	share, _ := mulDiv(amount, part, whole)
	return share
}
