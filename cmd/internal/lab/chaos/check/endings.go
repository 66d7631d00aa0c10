package check

import (
	"errors"
	"fmt"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/workload"
)

// account returns the run's own account of its money. Its orders are in the same order as the final ones.
func (c *checker) account() *account.Account {
	if c.cachedAccount == nil {
		facts := make([]account.Facts, len(c.Final.Orders))
		for i := range facts {
			facts[i] = factsOf(&c.Final.Orders[i])
		}
		c.cachedAccount = account.Of(c.Log, facts, account.Options{Tag: c.Tag, TrustOtherCouriers: c.Attached, Fits: c.fits})
	}
	return c.cachedAccount
}

// fits tells whether an order has the account's fees and commission, which are what the cell's version changes.
func (c *checker) fits(expected *account.Order) bool {
	actual := c.orders[expected.OrderID]
	for i, child := range expected.Children {
		commission := postedFor(child.ChildID, actual)[child.RestaurantID].Commission
		if actual.Children[i].Fee != child.Price.Fee || commission != child.Restaurant.Commission {
			return false
		}
	}
	return true
}

// factsOf copies what the account may know of an order. It leaves out every amount, so that the account cannot rely
// on the product's sums.
func factsOf(o *workload.FinalOrder) account.Facts {
	facts := account.Facts{OrderID: o.OrderID, CustomerID: o.CustomerID, Reference: o.Reference()}
	for _, child := range o.Children {
		contents := account.ChildContents{
			ChildID:      child.ChildID,
			RestaurantID: child.RestaurantID,
			SurgePercent: child.SurgePercent,
		}
		for _, line := range child.Lines {
			// Outside a group a line names no member.
			contents.Lines = append(contents.Lines, account.Line{
				ItemID: line.ItemID, Quantity: line.Quantity, Member: max(line.Member, 1),
			})
		}
		facts.Contents = append(facts.Contents, contents)
	}
	for _, event := range o.Events {
		facts.Events = append(facts.Events, account.Event{
			Seq: event.Seq, Name: event.Event, ChildID: keyOfEvent(event).childID,
			Actor: event.Actor, Reason: event.Details.Reason, Flag: event.Details.Flag, At: event.At.Clock(),
			WaitUntil: event.Details.WaitUntil.Clock(),
		})
	}
	return facts
}

// settled yields the orders whose money can be compared, each as the account and as the city has it.
// The others fail the check `endings` or `ended`, unless a tester has acted on them.
func (c *checker) settled(yield func(*account.Order, *workload.FinalOrder) bool) {
	for i, expected := range c.account().Orders {
		actual := &c.Final.Orders[i]
		if expected.Settled() && actual.IsSettled() && !yield(expected, actual) {
			return
		}
	}
}

// endings compares how each child ended with the ending that the account gives it.
func (c *checker) endings(r *Result) string {
	children, leftOut := 0, 0
	for i, expected := range c.account().Orders {
		switch {
		case c.Attached && errors.Is(expected.Problem, account.ErrOutsider):
			leftOut++
		case expected.Problem != nil:
			r.Fail("%s: %v", expected.OrderID, expected.Problem)
		default:
			for j, child := range expected.Children {
				children++
				shown := c.Final.Orders[i].Children[j].Ending
				r.require(shown == string(child.Ending),
					"%s has the ending %q, and should have %q", child.ChildID, shown, child.Ending)
			}
		}
	}
	if leftOut > 0 {
		return fmt.Sprintf("%d children; %d orders are left out of the account, since a tester acted on them",
			children, leftOut)
	}
	return fmt.Sprintf("%d children", children)
}

// describe says how a child ended, for a violation.
func describe(child *account.Child) string {
	return fmt.Sprintf("%s (ended as %s from %s)", child.ChildID, child.Ending, child.EndedFrom)
}
