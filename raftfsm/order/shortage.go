package order

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// A kitchen that accepts a child may lack some of its lines, or have only a part of one.

// Available is how many of a line's units a kitchen has.
type Available struct {
	// The line's number in its child, counted from 1.
	Line     int   `json:"line" msg:"1" jsonschema:"required,minimum=1"`
	Quantity int64 `json:"quantity" msg:"2" jsonschema:"required,minimum=1"`
}

// ReducedLine is a line of which the kitchen has only a part, with the price of that part.
type ReducedLine struct {
	Available Available `msg:"1"`
	Discount  int64     `msg:"2,omitempty"`
	Tax       int64     `msg:"3,omitempty"`
}

// servedLine returns a line as far as its kitchen had it. Lines are numbered from 1.
func (o *Order) servedLine(seq, number int) Line {
	child, line := o.Child(seq), o.Part(seq).Lines[number-1]
	if slices.Contains(child.Unavailable, number) {
		return Line{Member: line.Member}
	}
	for _, reduced := range child.Reduced {
		if reduced.Available.Line != number {
			continue
		}
		line.Quantity = reduced.Available.Quantity
		line.Discount = reduced.Discount
		line.Tax = reduced.Tax
		// A quote of version 1 has nothing that is free of commission.
		if line.CommissionFree != 0 {
			line.CommissionFree = o.Quote.Plan.commissionFreeOf(&line)
		}
	}
	return line
}

// servedPrice is a share's price without what the kitchen did not have. A payer who gets nothing pays no fee.
func (o *Order) servedPrice(seq int, share Share) money.Sums {
	sums := share.Sums
	missesSome, getsSome := false, false
	for i, ordered := range o.Part(seq).Lines {
		if o.Quote.Member(ordered.Member).PaidBy != share.Payer {
			continue
		}
		served := o.servedLine(seq, i+1)
		missesSome = missesSome || served.Quantity < ordered.Quantity
		getsSome = getsSome || served.Quantity > 0
		sums.Subtotal -= ordered.amount() - served.amount()
		sums.Discount -= ordered.Discount - served.Discount
		sums.Tax -= ordered.Tax - served.Tax
	}
	if missesSome && !getsSome {
		sums.Fee = 0
	}
	return sums.Totalled(o.Quote.Plan.TaxIncluded)
}

// refundShortages takes what a kitchen does not have out of a child that it has just accepted.
// Each payer is refunded the difference between their share and its servedPrice.
func (c *Change) refundShortages(seq int, step Step) error {
	o := c.Order
	unavailable := slices.Compact(slices.Sorted(slices.Values(step.Unavailable)))
	if err := o.checkUnavailable(seq, unavailable); err != nil {
		return err
	}
	reduced, err := o.reduceLines(seq, step, unavailable)
	if err != nil || len(unavailable)+len(reduced) == 0 {
		return err
	}
	if o.Quote.AllOrNothing {
		field := "unavailableLines"
		if len(unavailable) == 0 {
			field = "availableQuantities"
		}
		return refusal.New(refusal.WrongState,
			"%s: the customer wants all or nothing; accept %s whole, or reject it", field, o.ChildID(seq))
	}
	o.Child(seq).Unavailable = unavailable
	o.Child(seq).Reduced = reduced
	c.record(Event{Kind: EventLinesUnavailable, Actor: step.Actor}, seq)
	refunds := o.owedShares(seq)
	for i, share := range o.Part(seq).Shares() {
		missing := share.Sums.Total - o.servedPrice(seq, share).Total
		refunds[i] = min(refunds[i], missing)
	}
	c.reduceOwed(seq, refunds, Event{})
	return nil
}

func (o *Order) checkUnavailable(seq int, sorted []int) error {
	switch count := len(o.Part(seq).Lines); {
	case len(sorted) == 0:
		return nil
	case sorted[0] < 1 || sorted[len(sorted)-1] > count:
		return refusal.New(refusal.InvalidRequest, "unavailableLines: %s has the lines 1 to %d", o.ChildID(seq), count)
	case len(sorted) == count:
		return refusal.New(refusal.InvalidRequest, "unavailableLines: that is every line; reject %s instead", o.ChildID(seq))
	default:
		return nil
	}
}

// reduceLines prices the lines of which a kitchen has fewer than were ordered.
func (o *Order) reduceLines(seq int, step Step, unavailable []int) (reduced []ReducedLine, err error) {
	part := o.Part(seq)
	lines := part.Lines
	named := slices.Clone(unavailable)
	for i, available := range step.Available {
		switch {
		case available.Line < 1 || available.Line > len(lines):
			return nil, refusal.New(refusal.InvalidRequest,
				"availableQuantities[%d].line: %s has the lines 1 to %d", i, o.ChildID(seq), len(lines))
		case slices.Contains(named, available.Line):
			return nil, refusal.New(refusal.InvalidRequest, "availableQuantities[%d].line: line %d is named twice", i, available.Line)
		}
		named = append(named, available.Line)
		line := &lines[available.Line-1]
		if available.Quantity < 1 || available.Quantity > line.Quantity {
			return nil, refusal.New(refusal.InvalidRequest,
				"availableQuantities[%d].quantity: must be from 1 to %d; for none, use unavailableLines", i, line.Quantity)
		}
		if available.Quantity < line.Quantity {
			item := step.MenuOf(part.RestaurantID, part.MenuVersion).Item(line.ItemID)
			reduced = append(reduced, line.reducedTo(available, item, o.Quote.Plan.TaxIncluded))
		}
	}
	return reduced, nil
}

// reducedTo gives the units that are left their part of the discount, and taxes them afresh.
// A part of the line's tax could be a unit off, since that was rounded.
func (l *Line) reducedTo(available Available, item *catalog.Item, taxIncluded bool) ReducedLine {
	amount := l.UnitPrice * available.Quantity
	discount := money.SpreadWithin(l.Discount, []int64{amount, l.amount() - amount})[0]
	return ReducedLine{Available: available, Discount: discount, Tax: money.Tax(amount-discount, item.TaxRate(), taxIncluded)}
}
