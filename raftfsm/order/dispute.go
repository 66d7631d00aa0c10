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
