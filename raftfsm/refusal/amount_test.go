package refusal

import (
	"errors"
	"fmt"
	"testing"
)

func inBrackets(minorUnits int64) string { return fmt.Sprintf("<%d>", minorUnits) }

func TestOnlyWhatWasMarkedIsWrittenAsMoney(t *testing.T) {
	const typed = "250 ??? %d {amount} é"
	refused := New(BelowMinimum, "%d of %q is %d, not %d (%[3]d)", 250, typed, Amount(250), Amount(-7))
	if want := `250 of "` + typed + `" is 250, not -7 (250)`; refused.Detail != want {
		t.Errorf("the stored detail is %q", refused.Detail)
	}
	encoded, _ := refused.MarshalMsg(nil)
	var replayed Error
	if _, err := replayed.UnmarshalMsg(encoded); err != nil {
		t.Fatal(err)
	}
	if got, want := replayed.DetailWith(inBrackets), `250 of "`+typed+`" is <250>, not <-7> (<250>)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnAmountIsFoundBehindTheNamesOfNestedFields(t *testing.T) {
	var c Checker
	c.Each("items", 2, 2, func(i int) {
		c.Each("choices", 1, 1, func(int) { c.AmountRange("price", int64(-i), 0, 900) })
	})
	refused, _ := errors.AsType[*Error](c.Err())
	if got, want := refused.DetailWith(inBrackets), "items[1].choices[0].price: must be from <0> to <900>, not <-1>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
