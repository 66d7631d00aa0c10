package order

import "tiffin/raftfsm/logtime"

// disputeLookUpGap is the least time between look-ups of a dispute, which a bank takes weeks to decide.
const disputeLookUpGap = 3600 * logtime.Second

// Disputes sums up what the customer's bank has done about a payment, as the provider shows it.
type Disputes struct {
	Withdrawn int64        `msg:"1,omitempty"` // taken back, and not returned since
	Stage     DisputeStage `msg:"2,omitempty"` // of the most serious one that is undecided
}

// DisputeStage is how far an undecided dispute has gone. The numbers are stored.
type DisputeStage uint8

// The stages of a dispute.
const (
	DisputeClosed  DisputeStage = iota
	DisputeInquiry              // the bank is only asking, and refunds are still possible
	DisputeOpen                 // the bank has taken the money, and the provider refuses refunds until it decides
)

// DisputeStage is DisputeClosed for a payment that was never disputed, too.
func (p *Payment) DisputeStage() DisputeStage {
	if p.Disputes == nil {
		return DisputeClosed
	}
	return p.Disputes.Stage
}

// adoptDisputes records the provider's account of a payment's disputes. Its total replaces whatever staff
// have recorded, so that no chargeback counts twice.
func (c *Change) adoptDisputes(p *Payment, seen *Disputes) {
	if seen == nil {
		return
	}
	p.Disputes = seen
	// A move in an exchange rate can make a dispute larger than its charge. The rest is a cost, like the provider's fees.
	chargedBack := min(seen.Withdrawn, p.Intent.Captured)
	if difference := chargedBack - p.Manual.ChargedBack; difference != 0 {
		p.Manual.ChargedBack = chargedBack
		c.recordFor(p, Event{Kind: EventChargedBack, Amount: difference})
	}
}

// setOff is how much of what a bank has returned on one of a payer's cards stands in for a refund on another.
// Only a payer who has offered a card for a debt has more than one.
type setOff struct {
	refund int64 // of this payment's excess, which therefore stays where it is
	loss   int64 // of this payment's chargeback, which is therefore no loss
}

// setOffOf sets a payer's chargebacks against their excesses, and returns one payment's part in that.
// It is worked out afresh at each change, so a refund goes ahead if the dispute is won.
func (c *Change) setOffOf(p *Payment) setOff {
	tries := c.Order.debtPayments(p.Payer)
	if len(tries) == 0 {
		return setOff{}
	}
	var own, earlier, all setOff
	for _, each := range append(tries, c.Order.firstPaymentOf(p.Payer)) {
		excess := each.excess(c.Order.OwedOn(each))
		most := setOff{refund: max(excess, 0), loss: min(max(-excess, 0), each.Manual.ChargedBack)}
		if each == p {
			own, earlier = most, all
		}
		all.refund += most.refund
		all.loss += most.loss
	}
	return setOff{
		refund: min(own.refund, max(all.loss-earlier.refund, 0)),
		loss:   min(own.loss, max(all.refund-earlier.loss, 0)),
	}
}
