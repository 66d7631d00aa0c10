package refusal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An apply may not depend on a locale, so a detail has its amounts in minor units, and the refusal says where they
// stand. The edge then writes them as the city does. Nothing in the text itself is special, so nothing that a user
// has written can pass for an amount.

// Amount marks an argument of New or Fail as money, in minor units. Its verb is %d.
type Amount int64

// DetailWith returns the detail with each amount as format writes it.
func (e *Error) DetailWith(format func(minorUnits int64) string) string {
	var text strings.Builder
	done := 0
	for _, span := range e.AmountSpans {
		start := len(e.Detail) - span.FromEnd
		end := start + span.Length
		if start < done || end > len(e.Detail) {
			return e.Detail
		}
		amount, err := strconv.ParseInt(e.Detail[start:end], 10, 64)
		if err != nil {
			return e.Detail
		}
		text.WriteString(e.Detail[done:start] + format(amount))
		done = end
	}
	return text.String() + e.Detail[done:]
}

// AmountRange checks that an amount of money lies from low to high.
func (c *Checker) AmountRange(field string, value, low, high int64) {
	if value < low || value > high {
		c.Fail(field, "must be from %d to %d, not %d", Amount(low), Amount(high), Amount(value))
	}
}

// blank prints as wide as its amount does, with no byte in common.
type blank Amount

func (b blank) Format(state fmt.State, _ rune) {
	fmt.Fprint(state, strings.Repeat("?", len(strconv.FormatInt(int64(b), 10))))
}

// findAmounts formats a detail again with its amounts blanked out. They stand where the two texts differ.
func findAmounts(detail, format string, args []any) (spans []Span) {
	var blanked []any
	for i, arg := range args {
		if amount, ok := arg.(Amount); ok {
			if blanked == nil {
				blanked = slices.Clone(args)
			}
			blanked[i] = blank(amount)
		}
	}
	if blanked == nil {
		return nil
	}
	other := fmt.Sprintf(format, blanked...)
	if len(other) != len(detail) {
		return nil // A verb other than %d has padded an amount.
	}
	differs := func(i int) bool { return i >= 0 && detail[i] != other[i] }
	for i := range len(detail) {
		if !differs(i) {
			continue
		}
		if !differs(i - 1) {
			spans = append(spans, Span{FromEnd: len(detail) - i})
		}
		spans[len(spans)-1].Length++
	}
	return spans
}
