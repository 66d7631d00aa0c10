package account

import (
	"errors"
	"fmt"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

// This file follows "The hand-over code" in docs/orders.md.

// codeAllows tells whether a report of a delivery has the code that it needs.
func (r *replay) codeAllows(call *history.Call) bool {
	return call.GivenCode == history.RightCode || call.GivenCode == "" && !r.Purchase.NeedsCode
}

// checkTriesLeft fails for a delivery that came after the last try had been used up.
func (r *replay) checkTriesLeft(childID string) error {
	if refused, _ := r.calls.wrongCodesFor(childID); refused >= history.MaxWrongCodes {
		return fmt.Errorf("%d wrong codes had been refused", refused)
	}
	return nil
}

// checkTriesUsedUp fails if a child is flagged for its wrong codes too soon, as it is if a retry counts as a second try.
func (r *replay) checkTriesUsedUp(childID string) error {
	if _, given := r.calls.wrongCodesFor(childID); given < history.MaxWrongCodes {
		return errors.New("its courier had tries left")
	}
	return nil
}

// wrongCodesFor counts the requests with a wrong code that certainly used up a try, and all that were made.
func (r *callIndex) wrongCodesFor(childID string) (refused, given int) {
	wasRefused := map[int64]bool{}
	for _, call := range r.wrongCodes[childID] {
		wasRefused[call.Op] = wasRefused[call.Op] || call.Code == refusal.WrongCode
	}
	for _, was := range wasRefused {
		if was {
			refused++
		}
	}
	return refused, len(wasRefused)
}
