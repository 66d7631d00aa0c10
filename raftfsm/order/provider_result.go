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
	if call.Kind == LookUp && p.LookUpAt == 0 {
		p.Prompted = false
	}
	result = withImpliedOutcome(call, result)
	p.Intent.merge(result.Intent)
	if before.Authorised == 0 && !p.IsForDebt() {
		c.concludeAuthorisation(p, before.Hold, result)
	}
	if taken := p.Intent.Captured - before.Captured; taken > 0 {
		c.recordFor(p, Event{Kind: EventPaymentCaptured, Amount: taken})
	}
	if call.Kind == LookUp && c.mayBeOutdated(p) {
		c.reconcileAfterRestore(p, before.Hold, result.Refunds)
		if !c.InVersion1 && p.Intent.Captured > 0 && !p.IsForDebt() {
			// The hold has not lapsed. The lost history took all that was owed, so any rest is no debt.
			before.Hold = p.Intent.Hold
		}
	} else if c.mayBeOutdated(p) && p.Intent.ID != "" {
		c.requestLookUp(p, Actor{}) // the answer to any other call shows only a part of the payment
	}
	if p.IsForDebt() {
		c.concludeDebtCall(p, call, before.Hold, result.Refusal)
	} else {
		c.concludeHold(p, call, before.Hold, result.Refusal)
	}
	for _, refund := range result.Refunds {
		asked := call.Kind == Refund && len(result.Refunds) == 1 && refund.Amount == call.Amount
		c.mergeRefund(p, refund, asked, result.Refusal)
	}
	c.adoptDisputes(p, result.Disputes)
}

// withImpliedOutcome fills in what an answer implies but does not show: that a voided or declined hold
// is closed, and that a refused refund has failed. Otherwise the same call would be made again for ever.
func withImpliedOutcome(call *Call, result CallResult) CallResult {
	wasRefused := result.Refusal != ""
	declined := call.Kind == Authorise && wasRefused && result.Intent.Hold != HoldNeedsAction
	switch {
	case call.Kind == Void || declined:
		result.Intent.Hold = HoldClosed
	case call.Kind == Refund && wasRefused && len(result.Refunds) == 0:
		result.Refunds = []CardRefund{{ID: call.Key, Amount: call.Amount, Status: RefundFailed}}
	}
	return result
}

// merge adds what the provider has shown of an intent. It never moves backwards, since a reply may repeat an old one.
func (i *Intent) merge(seen Intent) {
	if i.Authorised == 0 {
		i.Authorised = seen.Authorised
		i.Captures = seen.Captures
	}
	i.ID = cmp.Or(seen.ID, i.ID)
	i.Hold = max(i.Hold, seen.Hold)
	i.Captured = max(i.Captured, seen.Captured)
	i.ClientSecret = cmp.Or(seen.ClientSecret, i.ClientSecret)
	if i.Hold != HoldNeedsAction {
		i.ClientSecret = ""
	}
}

// concludeAuthorisation acts on an answer about a payment that was not yet authorised: it succeeded,
// was declined, or needs the customer to act.
func (c *Change) concludeAuthorisation(p *Payment, before Hold, result CallResult) {
	intent, owed := &p.Intent, c.Order.OwedBy(p.Payer)
	switch {
	case intent.Hold == HoldOpen || intent.Captured > 0:
		p.Secured = true
		c.flagIfOverdue()
		// If the children were waiting only for this payment, their PAID events report it.
		paid := c.payIfCovered()
		if !paid {
			c.recordFor(p, Event{Kind: EventPaymentAuthorised, Amount: intent.Authorised})
		}
		if p.SaveCard && !p.PayerErased {
			c.SavedCard = result.Saved
			c.SavedBy = c.Order.Quote.Member(p.Payer).CustomerID
		}
	case owed > 0 && (result.Refusal != "" || intent.Hold == HoldClosed):
		c.decline(p, result.Refusal)
	case owed > 0 && before == HoldNotAsked:
		c.recordFor(p, Event{Kind: EventPaymentActionRequired, Amount: owed})
	}
}

// payIfCovered sends the children to their kitchens once every payer who owes anything has a hold. It tells whether it sent any.
func (c *Change) payIfCovered() (paid bool) {
	if !c.isCovered() {
		return false
	}
	for id, child := range c.Order.All {
		if !c.isKeptFromKitchen(child) {
			paid = c.move(id.Seq, Step{Action: pay}) || paid
		}
	}
	return paid
}

// isCovered tells whether the order has yet to reach its kitchens, although it waits for no payer.
func (c *Change) isCovered() bool {
	o := c.Order
	uncovered := func(p Payment) bool {
		// Money that was captured in the time that a restore lost may also have been refunded then.
		unverified := p.Intent.Captured > 0 && c.mayBeOutdated(&p)
		return (!p.Secured || unverified) && o.OwedOn(&p) > 0
	}
	return o.awaitsPayment() && !slices.ContainsFunc(o.Payments, uncovered)
}

// decline cancels the order for all its payers, whose holds are then voided.
func (c *Change) decline(p *Payment, code string) {
	c.recordFor(p, Event{Kind: EventPaymentDeclined, Amount: c.Order.OwedBy(p.Payer), Code: code})
	c.moveAll(declinePayment)
}

// concludeHold records a capture that was refused, a void, or a hold that closed before all that is owed was captured.
func (c *Change) concludeHold(p *Payment, call *Call, before Hold, refusal string) {
	closed := before == HoldOpen && p.Intent.Hold == HoldClosed
	shouldStayOpen := call.KeepHold || call.Kind == LookUp || call.Kind == Refund
	switch {
	case call.Kind == Capture && refusal != "":
		p.CaptureRefused = true
		c.recordFor(p, Event{Kind: EventPaymentFailed, Amount: call.Amount, Code: refusal})
	case call.Kind == Void && refusal != "":
		c.recordFor(p, Event{Kind: EventPaymentFailed, Code: refusal})
	case call.Kind == Void && p.Intent.Captured == 0:
		c.recordFor(p, Event{Kind: EventPaymentVoided})
	case closed && shouldStayOpen && p.Intent.Captured < c.Terms.roundDown(c.Order.OwedBy(p.Payer)):
		if c.Order.awaitsPayment() { // the hold lapsed while the order waited for another payer
			c.decline(p, "hold_lapsed")
			return
		}
		p.CaptureRefused = true
		uncaptured := c.Order.OwedBy(p.Payer) - p.Intent.Captured
		c.recordFor(p, Event{Kind: EventPaymentFailed, Amount: uncaptured, Code: "hold_lapsed"})
	}
}

// mergeRefund records a refund that is new, or whose status has advanced. A new refund that the cell did
// not ask for was made in the provider's dashboard, so it makes up for refunds that have bounced.
func (c *Change) mergeRefund(p *Payment, seen CardRefund, asked bool, refusal string) {
	i := slices.IndexFunc(p.Refunds, func(known CardRefund) bool { return known.ID == seen.ID })
	if i >= 0 && p.Refunds[i].Status >= seen.Status {
		return
	}
	p.Refunds = slices.Clone(p.Refunds)
	if i < 0 {
		p.Refunds = append(p.Refunds, seen)
	} else {
		p.Refunds[i].Status = seen.Status
	}
	if i < 0 && !asked {
		p.FailedRefunds = max(p.FailedRefunds-seen.Amount, 0)
	}
	switch seen.Status {
	case RefundPending:
		c.recordFor(p, Event{Kind: EventPaymentRefundPending, Amount: seen.Amount})
	case RefundSucceeded:
		c.recordFor(p, Event{Kind: EventPaymentRefunded, Amount: seen.Amount})
	case RefundFailed:
		p.FailedRefunds += seen.Amount
		c.recordFor(p, Event{Kind: EventPaymentRefundFailed, Amount: seen.Amount, Code: refusal})
	}
}

// Notice says that a payment has changed at the provider. Webhooks come late, twice and out of order,
// so a notice is never believed. It only schedules a look-up.
type Notice struct {
	IntentID     string `msg:"1,omitempty"`
	AuthoriseKey string `msg:"2,omitempty"` // of the call that made the intent, if the notice says
	// OfHold says that a hold was placed, which matters only to a payment that waits for the customer.
	OfHold bool `msg:"3,omitempty"`
}

// HandleNotice schedules a look-up of each payment that a notice may be about.
func (c *Change) HandleNotice(notice Notice, from Actor) {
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
			c.requestLookUp(p, from)
		}
	}
}

// requestLookUp schedules a look-up for now. A customer's look-ups after their first are spaced out,
// so that no app can use up the provider's rate limit.
func (c *Change) requestLookUp(p *Payment, by Actor) {
	at := c.Now
	if by.Role == Customer {
		if p.CustomerChecked {
			at = max(at, p.LookedUpAt+lookUpGap)
		}
		p.CustomerChecked = true
	}
	p.LookUpAt = min(cmp.Or(p.LookUpAt, at), at)
	p.Prompted = !c.InVersion1
}
