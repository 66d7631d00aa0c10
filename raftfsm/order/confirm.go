package order

import (
	"cmp"
	"slices"
)

// Confirm records the provider's answer. An answer to a call that is no longer open,
// as an old leader may send, changes nothing.
func (c *Change) Confirm(result CallResult) {
	i := slices.IndexFunc(c.Order.Payments, func(p Payment) bool { return p.Call != nil && p.Call.Key == result.Key })
	if i < 0 {
		return
	}
	c.Expire()
	p := &c.Order.Payments[i]
	call, before := p.Call, p.Intent
	p.Call = nil
	// Without this, a refusal that shows nothing would be asked for again, for ever.
	if refused := result.Refusal != ""; call.Kind == Void || call.Kind == Authorise && refused && result.Intent.Hold != HoldNeedsAction {
		result.Intent.Hold = HoldClosed
	} else if call.Kind == Refund && refused && len(result.Refunds) == 0 {
		result.Refunds = []CardRefund{{ID: call.Key, Amount: call.Amount, Status: RefundFailed}}
	}
	p.Intent.learn(result.Intent)
	if before.Authorised == 0 {
		c.concludeAuthorisation(p, before.Hold, result)
	}
	if taken := p.Intent.Captured - before.Captured; taken > 0 {
		c.recordFor(p, Event{Kind: EventPaymentCaptured, Amount: taken})
	}
	if call.Kind == LookUp && c.mayBeOutdated(p) {
		c.adopt(p, before.Hold, result.Refunds)
	} else if c.mayBeOutdated(p) && p.Intent.ID != "" {
		c.bringOnLookUp(p, Actor{}) // an old call's answer shows only its own part
	}
	c.concludeHold(p, call, before.Hold, result.Refusal)
	for _, refund := range result.Refunds {
		asked := call.Kind == Refund && len(result.Refunds) == 1 && refund.Amount == call.Amount
		c.learnRefund(p, refund, asked, result.Refusal)
	}
}

// learn never goes back, since a reply may be the replay of an old one.
func (i *Intent) learn(seen Intent) {
	if i.Authorised == 0 {
		i.Authorised, i.Captures = seen.Authorised, seen.Captures
	}
	i.ID, i.Hold, i.Captured = cmp.Or(seen.ID, i.ID), max(i.Hold, seen.Hold), max(i.Captured, seen.Captured)
	if i.ClientSecret = cmp.Or(seen.ClientSecret, i.ClientSecret); i.Hold != HoldNeedsAction {
		i.ClientSecret = ""
	}
}

func (c *Change) concludeAuthorisation(p *Payment, before Hold, result CallResult) {
	intent, owed := &p.Intent, c.Order.OwedBy(p.Payer)
	switch {
	case intent.Hold == HoldOpen || intent.Captured > 0:
		// PAID says it, where this is what the children were waiting for.
		if p.Secured = true; !c.payIfCovered() {
			c.recordFor(p, Event{Kind: EventPaymentAuthorised, Amount: intent.Authorised})
		}
		if p.SaveCard {
			c.SavedCard, c.SavedBy = result.Saved, c.Order.Quote.Member(p.Payer).CustomerID
		}
	case owed > 0 && (result.Refusal != "" || intent.Hold == HoldClosed):
		c.decline(p, result.Refusal)
	case owed > 0 && before == HoldNotAsked:
		c.recordFor(p, Event{Kind: EventPaymentActionRequired, Amount: owed})
	}
}

// payIfCovered sends the children to their kitchens once every payer who owes anything has a hold.
func (c *Change) payIfCovered() bool {
	o := c.Order
	if !o.awaitsPayment() || slices.ContainsFunc(o.Payments, func(p Payment) bool {
		// Money that was taken in a forgotten time may have been given back too.
		return (!p.Secured || p.Intent.Captured > 0 && c.mayBeOutdated(&p)) && o.OwedBy(p.Payer) > 0
	}) {
		return false
	}
	c.moveAll(pay)
	return true
}

// decline cancels the order for all its payers, whose holds are then voided.
func (c *Change) decline(p *Payment, code string) {
	c.recordFor(p, Event{Kind: EventPaymentDeclined, Amount: c.Order.OwedBy(p.Payer), Code: code})
	c.moveAll(declinePayment)
}

// concludeHold notes a hold that can be captured no more.
func (c *Change) concludeHold(p *Payment, call *Call, before Hold, refusal string) {
	closed := before == HoldOpen && p.Intent.Hold == HoldClosed
	switch {
	case call.Kind == Capture && refusal != "":
		p.CaptureRefused = true
		c.recordFor(p, Event{Kind: EventPaymentFailed, Amount: call.Amount, Code: refusal})
	case call.Kind == Void && refusal != "":
		c.recordFor(p, Event{Kind: EventPaymentFailed, Code: refusal})
	case call.Kind == Void && p.Intent.Captured == 0:
		c.recordFor(p, Event{Kind: EventPaymentVoided})
	case closed && (call.KeepHold || call.Kind == LookUp || call.Kind == Refund) && p.Intent.Captured < c.Terms.roundDown(c.Order.OwedBy(p.Payer)):
		if c.Order.awaitsPayment() { // for another payer
			c.decline(p, "hold_lapsed")
			return
		}
		p.CaptureRefused = true
		c.recordFor(p, Event{Kind: EventPaymentFailed, Amount: c.Order.OwedBy(p.Payer) - p.Intent.Captured, Code: "hold_lapsed"})
	}
}

// learnRefund takes a new refund that was not asked for as one made in the provider's
// dashboard, which makes good those that have bounced.
func (c *Change) learnRefund(p *Payment, seen CardRefund, asked bool, refusal string) {
	i := slices.IndexFunc(p.Refunds, func(known CardRefund) bool { return known.ID == seen.ID })
	if i >= 0 && p.Refunds[i].Status >= seen.Status {
		return
	}
	if p.Refunds = slices.Clone(p.Refunds); i < 0 {
		p.Refunds = append(p.Refunds, seen)
	} else {
		p.Refunds[i].Status = seen.Status
	}
	if i < 0 && !asked {
		p.Bounced = max(p.Bounced-seen.Amount, 0)
	}
	switch seen.Status {
	case RefundPending:
		c.recordFor(p, Event{Kind: EventPaymentRefundPending, Amount: seen.Amount})
	case RefundSucceeded:
		c.recordFor(p, Event{Kind: EventPaymentRefunded, Amount: seen.Amount})
	case RefundFailed:
		p.Bounced += seen.Amount
		c.recordFor(p, Event{Kind: EventPaymentRefundFailed, Amount: seen.Amount, Code: refusal})
	}
}

// Notice is word that a payment has changed at the provider. It is never taken at its
// word, since webhooks come late, twice and out of order: it only brings on a look-up.
type Notice struct {
	IntentID     string `msg:"1,omitempty"`
	AuthoriseKey string `msg:"2,omitempty"` // of the call that made the intent, if the notice says
	// OfHold says that a hold was placed, which is news only to a payment that waits for the customer.
	OfHold bool `msg:"3,omitempty"`
}

// Hear acts on a notice.
func (c *Change) Hear(notice Notice, from Actor) {
	for i := range c.Order.Payments {
		p := &c.Order.Payments[i]
		if from.Role == Customer && from.ID != c.Order.Quote.Member(p.Payer).CustomerID {
			continue
		}
		if p.Intent.ID == "" && p.Call != nil && p.Call.Key == notice.AuthoriseKey {
			// The call may never get its reply, and this is the quickest way to look it up.
			p.Intent.ID = notice.IntentID
		}
		theirs := p.Intent.ID != "" && (notice.IntentID == "" || notice.IntentID == p.Intent.ID)
		if theirs && (!notice.OfHold || p.Intent.Hold == HoldNeedsAction) {
			c.bringOnLookUp(p, from)
		}
	}
}

// bringOnLookUp spaces out a customer's look-ups after their first, so that no app can use
// up the provider's rate limit.
func (c *Change) bringOnLookUp(p *Payment, by Actor) {
	at := c.Now
	if by.Role == Customer {
		if p.CustomerChecked {
			at = max(at, p.LookedUpAt+lookUpGap)
		}
		p.CustomerChecked = true
	}
	p.LookUpAt = min(cmp.Or(p.LookUpAt, at), at)
}
