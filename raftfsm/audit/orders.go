package audit

import (
	"slices"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// examineOrders checks every order, and returns how many events they list.
func (e *examiner) examineOrders() (listedEvents int) {
	const ordersPerRead = 500
	page := e.view.Orders(0, ordersPerRead)
	for len(page) > 0 {
		for _, o := range page {
			e.Orders++
			listedEvents += len(o.Events)
			if o.SetAside {
				e.examineSetAside(o)
				continue
			}
			bug := state.Guard(func() { e.examineOrder(o) })
			if bug != nil {
				e.fail(Splits, "%s cannot be examined: %s", o.ID(), bug.Cause)
			}
		}
		last := page[len(page)-1]
		page = e.view.Orders(last.ID()+1, ordersPerRead)
	}
	return listedEvents
}

func (e *examiner) examineOrder(o *order.Order) {
	parts := len(o.Quote.Plan.Parts)
	if parts == 0 || parts != len(o.Children) {
		e.fail(Splits, "%s has %d children of %d", o.ID(), len(o.Children), parts)
		return
	}
	var total int64
	for id, child := range o.All {
		e.examinePart(o, id)
		e.examineChild(o, id, child)
		total += o.Part(id.Seq).Sums.Total
	}
	e.examineHistory(o, total, isAuthorised(o))
	e.examineMoney(o)
	e.examineCash(o)
}

// examineSetAside only checks that support can find the order. Its own record
// is known to be faulty, and must not keep a backup from being restored.
func (e *examiner) examineSetAside(o *order.Order) {
	if !e.view.SetAsideInLog(o.ID()) {
		return // the next leader will set it aside in the log
	}
	found, _ := e.view.Find(state.Search{Lists: []state.List{state.FlaggedOrders}}, o.ID(), 1)
	isListed := len(found) == 1 && found[0].ID() == o.ID()
	e.require(isListed, Deadlines, "%s is set aside, and not among the flagged orders", o.ID())
}

// examinePart checks that a child's lines, and its payers' shares, both add up to its sums.
func (e *examiner) examinePart(o *order.Order, id order.ChildID) {
	part := o.Part(id.Seq)
	sums := part.Sums
	var subtotal, discount, tax int64
	for _, line := range part.Lines {
		subtotal += line.UnitPrice * line.Quantity
		discount += line.Discount
		tax += line.Tax
		e.require(line.CommissionFree >= 0 && line.CommissionFree <= line.Discount+line.Tax, Splits,
			"a line of %s has %d free of commission, which is not within its discount and tax", id, amount(line.CommissionFree))
	}
	total := subtotal - discount + sums.Fee + sums.Tip
	if !o.Quote.Plan.TaxIncluded {
		total += tax
	}
	addsUp := sums.Subtotal == subtotal && sums.Discount == discount && sums.Tax == tax && sums.Total == total
	e.require(len(part.Lines) > 0 && addsUp, Splits, "the %d lines of %s do not add up to %+v", len(part.Lines), id, sums)

	var shared money.Sums
	for _, share := range part.Shares() {
		shared = shared.Plus(share.Sums)
	}
	e.require(shared == sums, Splits, "the shares of %s come to %+v, not %+v", id, shared, sums)
}

func (e *examiner) examineChild(o *order.Order, id order.ChildID, child *order.Child) {
	total := o.Part(id.Seq).Sums.Total
	e.require(child.Refunded >= 0 && child.Refunded <= total, Payments, "%s is refunded %d of %d", id, amount(child.Refunded), amount(total))
	willEnd := !child.State.Live() || child.Alarms.Deadline != 0 || o.WaitsToStart()
	e.require(willEnd, Deadlines, "%s is %s, with no deadline", id, child.State)
	if holder := child.Holder(); holder != "" {
		courier := e.view.Courier(holder)
		e.require(courier != nil && slices.Contains(courier.Jobs, id), Couriers, "%s is not among the jobs of %s", id, holder)
	}
	if child.OfferedTo != "" {
		courier := e.view.Courier(child.OfferedTo)
		e.require(courier != nil && courier.Offer != nil && slices.Contains(courier.Offer.Children, id),
			Couriers, "%s is offered to %s, who has no such offer", id, child.OfferedTo)
	}
}

// examineHistory checks that an order's events are all there, and that they lead to how its children stand.
func (e *examiner) examineHistory(o *order.Order, total int64, authorised bool) {
	history := e.view.History(o, 0)
	if o.Version <= 0 || len(history) != o.Version || slices.Contains(history, nil) {
		e.fail(Histories, "%s lacks some of its %d events", o.ID(), o.Version)
		return
	}
	if first := history[0]; first.Kind != order.EventPlaced || first.Amount != total {
		e.fail(Splits, "%s was placed for %d, and its children come to %d", o.ID(), amount(first.Amount), amount(total))
	}
	// Both are by child.
	states := map[int]order.State{}
	refunded := map[int]int64{}
	for i, event := range history {
		seq := event.Subject.Seq
		if event.Seq != i+1 || event.Subject.Order != o.ID() {
			e.fail(Histories, "event %d of %s is event %d of %s", i+1, o.ID(), event.Seq, event.Subject.Order)
		}
		if event.Kitchen != nil && (!authorised || !o.Child(seq).Paid) {
			e.fail(Kitchens, "the kitchen was told %s of %s, which was never authorised", event.Kind, event.Subject)
		}
		states[seq] = event.State
		if event.Kind == order.EventRefunded {
			refunded[seq] += event.Amount
		}
	}
	for id, child := range o.All {
		reached := max(states[id.Seq], order.Created)
		e.require(reached == child.State, Histories, "%s is %s, and its events lead to %s", id, child.State, reached)
		e.examineDoor(id, child, history)
		if child.Paid {
			e.require(refunded[id.Seq] == child.Refunded, Histories, "%s is refunded %d, and its events come to %d",
				id, amount(child.Refunded), amount(refunded[id.Seq]))
			e.require(authorised, Kitchens, "%s reached its kitchen, and was never authorised", id)
		}
	}
}

// isAuthorised tells whether every payer of a child that reached a kitchen has an authorised payment, or pays in cash.
// Other children may have been cancelled before any card was asked.
func isAuthorised(o *order.Order) bool {
	for id, child := range o.All {
		for _, share := range o.Part(id.Seq).Shares() {
			holds := func(p order.Payment) bool { return p.Payer == share.Payer && (p.Intent.Authorised > 0 || p.InCash) }
			if child.Paid && share.Sums.Total > 0 && !slices.ContainsFunc(o.Payments, holds) {
				return false
			}
		}
	}
	return true
}
