package refusal

// TooManyEntries refuses a list or map that is over its limit.
func TooManyEntries(field string, n, limit int) *Error {
	return New(TooLarge, "%s: has %d entries, and the limit is %d", field, n, limit)
}
