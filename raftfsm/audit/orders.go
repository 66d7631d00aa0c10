package audit

import (
	"slices"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

func (e *examiner) examineOrder(o *order.Order) {
	parts := len(o.Quote.Plan.Parts)
	if !e.require(parts > 0 && parts == len(o.Children), Splits, "%s has %d children of %d", o.ID(), len(o.Children), parts) {
		return
	}
	var total int64
	for id, child := range o.All {
		total += e.examinePart(o, id)
		e.examineChild(o, id, child)
	}
	e.examineHistory(o, total, isAuthorised(o))
	e.examineMoney(o)
}

// examinePart returns the child's total.
func (e *examiner) examinePart(o *order.Order, id order.ChildID) int64 {
	part := o.Part(id.Seq)
	var subtotal, discount, tax int64
	for _, line := range part.Lines {
		subtotal, discount, tax = subtotal+line.UnitPrice*line.Quantity, discount+line.Discount, tax+line.Tax
	}
	sums, total := part.Sums, subtotal-discount+part.Sums.Fee+part.Sums.Tip
	if !o.Quote.Plan.TaxIncluded {
		total += tax
	}
	e.require(len(part.Lines) > 0 && sums.Subtotal == subtotal && sums.Discount == discount && sums.Tax == tax && sums.Total == total,
		Splits, "the %d lines of %s do not add up to %+v", len(part.Lines), id, sums)
	var shared money.Sums
	for _, share := range part.Shares() {
		shared = shared.Plus(share.Sums)
	}
	e.require(shared == sums, Splits, "the shares of %s come to %+v, not %+v", id, shared, sums)
	return sums.Total
}

func (e *examiner) examineChild(o *order.Order, id order.ChildID, child *order.Child) {
	total := o.Part(id.Seq).Sums.Total
	e.require(child.Refunded >= 0 && child.Refunded <= total, Payments, "%s is refunded %d of %d", id, child.Refunded, total)
	e.require(!child.State.Live() || child.Alarms.Deadline != 0 || o.Waits(), Deadlines, "%s is %s, with no deadline", id, child.State)
	if holder := child.Holder(); holder != "" {
		courier := e.state.Courier(holder)
		e.require(courier != nil && slices.Contains(courier.Jobs, id), Couriers, "%s is not among the jobs of %s", id, holder)
	}
	if child.OfferedTo != "" {
		courier := e.state.Courier(child.OfferedTo)
		e.require(courier != nil && courier.Offer != nil && slices.Contains(courier.Offer.Children, id),
			Couriers, "%s is offered to %s, who has no such offer", id, child.OfferedTo)
	}
}

func (e *examiner) examineHistory(o *order.Order, total int64, paid bool) {
	history := e.state.History(o, 0)
	if !e.require(len(history) == o.Version && o.Version > 0 && !slices.Contains(history, nil), Histories, "%s lacks some of its %d events", o.ID(), o.Version) {
		return
	}
	e.require(history[0].Kind == order.EventPlaced && history[0].Amount == total, Splits, "%s was placed for %d, and its children come to %d", o.ID(), history[0].Amount, total)
	states, refunded := map[int]order.State{}, map[int]int64{}
	for i, event := range history {
		e.require(event.Seq == i+1 && event.Subject.Order == o.ID(), Histories, "event %d of %s is event %d of %s", i+1, o.ID(), event.Seq, event.Subject.Order)
		e.require(event.Kitchen == nil || paid && o.Child(event.Subject.Seq).Paid, Kitchens, "the kitchen was told %s of %s, which was never authorised", event.Kind, event.Subject)
		if states[event.Subject.Seq] = event.State; event.Kind == order.EventRefunded {
			refunded[event.Subject.Seq] += event.Amount
		}
	}
	for id, child := range o.All {
		told := max(states[id.Seq], order.Created)
		e.require(told == child.State, Histories, "%s is %s, and its events lead to %s", id, child.State, told)
		e.require(!child.Paid || refunded[id.Seq] == child.Refunded, Histories, "%s is refunded %d, and its events come to %d", id, child.Refunded, refunded[id.Seq])
		e.require(!child.Paid || paid, Kitchens, "%s reached its kitchen, and was never authorised", id)
	}
}

// isAuthorised looks at the children that reached a kitchen, since others may be cancelled before any card is asked.
func isAuthorised(o *order.Order) bool {
	for id, child := range o.All {
		for _, share := range o.Part(id.Seq).Shares() {
			holds := func(p order.Payment) bool { return p.Payer == share.Payer && p.Intent.Authorised > 0 }
			if child.Paid && share.Sums.Total > 0 && !slices.ContainsFunc(o.Payments, holds) {
				return false
			}
		}
	}
	return true
}
