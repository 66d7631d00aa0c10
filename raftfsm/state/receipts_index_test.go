package state

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"testing"

	"tiffin/raftfsm/logtime"
)

// SomeTime is midnight on 1 January 2030.
const SomeTime logtime.Time = 1_893_456_000_000

// NumberedName returns a different name for each number.
func NumberedName(n int) ReceiptName {
	sum := sha256.Sum256([]byte(strconv.Itoa(n)))
	return ReceiptName(sum[:])
}

func TestTheIndexFindsReceiptsThatAreMonthsApart(t *testing.T) {
	const count = 100_000 // so that lists are shared
	var index receiptIndex
	expiryOf := func(n int) logtime.Time { return SomeTime.Plus(int64(n/2) * 300) }
	for n := range count {
		index.add(expiryOf(n), NumberedName(n))
	}
	for n := range count {
		n ^= 1 // two receipts of one moment leave in the opposite order to that in which they came
		if !slices.Contains(slices.Collect(index.expiries(NumberedName(n))), expiryOf(n)) {
			t.Fatalf("receipt %d is not found", n)
		}
		index.remove(expiryOf(n), NumberedName(n))
	}
	if len(index.lists) > 0 {
		t.Errorf("%d lists are left", len(index.lists))
	}
}
