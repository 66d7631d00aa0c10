package fsmtest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// reporter says what has changed since it was last asked, so that a transcript also shows what has not.
type reporter struct {
	*script
	lines   []string
	shown   map[string]string // the last line about each subject
	lastSeq map[string]uint64 // of each order's and courier's stream
}

func newReporter(s *script) *reporter {
	r := &reporter{script: s, shown: map[string]string{}, lastSeq: map[string]uint64{}}
	r.report()
	return r
}

func (r *reporter) report() []string {
	r.lines = nil
	for _, name := range r.names {
		if o := r.state().Order(r.ids[name]); o != nil {
			r.reportOrder(o)
		}
	}
	for _, id := range couriers {
		r.reportCourier(r.state().Courier(id))
	}
	r.reportLedger()
	for _, code := range couponCodes {
		if coupon := r.state().Coupon(code); coupon != nil {
			r.show("uses of "+code, fmt.Sprint(coupon.Uses))
		}
	}
	r.show("quotes held", fmt.Sprint(r.state().Counts().Quotes))
	return r.lines
}

// show adds a line about a subject, unless it is the same as the last.
func (r *reporter) show(subject, line string) {
	if r.shown[subject] != line {
		r.shown[subject] = line
		r.lines = append(r.lines, subject+": "+line)
	}
}

func (r *reporter) reportOrder(o *order.Order) {
	name := o.ID().String()
	for _, e := range r.state().History(o, r.lastSeq[name]) {
		r.lastSeq[name]++
		r.lines = append(r.lines, fmt.Sprintf("event %d %s %s", e.Seq, e.Kind, e.Subject)+
			field("amount", e.Amount)+field("code", e.Code)+field("by", e.Actor)+field("payer", e.Payer))
	}
	for _, entry := range r.state().Notifications(o, int(r.lastSeq[name+" told"])) {
		r.lastSeq[name+" told"]++
		var all []string
		for _, news := range entry.Notification.News {
			all = append(all, fmt.Sprint(news.Kind, " ", news.Seqs)+field("amount", news.Amount)+field("minutes", news.Minutes)+
				field("waitUntil", elapsed(news.WaitUntil)))
		}
		r.lines = append(r.lines, fmt.Sprintf("told %s%s: %s", name, field("payer", entry.Payer), strings.Join(all, "; ")))
	}
	r.show(name, fmt.Sprintf("%s v%d", o.Status(), o.Version))
	for id, child := range o.All {
		r.show(id.String(), describeChild(child))
	}
	for i := range o.Payments {
		p := &o.Payments[i]
		subject := " payment" + field("payer", p.Payer)
		if p.IsForDebt() {
			subject = " debt payment " + billOf(o, p).payer
		}
		r.show(name+subject, describePayment(p))
	}
}

func describeChild(child *order.Child) string {
	return fmt.Sprintf("%s v%d", child.State, child.Version) +
		field("until", elapsed(child.Alarms.Deadline)) +
		field("waitUntil", elapsed(child.DoorWaitUntil)) +
		field("wrongCodes", child.WrongCodes) +
		field("flags", strings.Join(child.Flags, ",")) +
		field("reason", child.Reason) +
		field("refunded", child.Refunded) +
		field("courier", child.CourierID) +
		field("offeredTo", child.OfferedTo)
}

func describePayment(p *order.Payment) string {
	call := "no call"
	if p.Call != nil {
		call = "call " + p.Call.IdempotencyKey() + field("amount", p.Call.Amount) + field("keepHold", p.Call.KeepHold)
	}
	return call +
		field("card", p.Card.OwnerID) +
		field("secret", p.Intent.ClientSecret) +
		field("authorised", p.Intent.Authorised) +
		field("captured", p.Intent.Captured) +
		field("refunded", p.Refunded()) +
		field("debt", p.Standing.Debt) +
		field("refundDue", p.Standing.RefundDue)
}

func (r *reporter) reportLedger() {
	for r.state().Entry(r.lastSeq["ledger"]+1) != nil {
		r.lastSeq["ledger"]++
		entry := r.state().Entry(r.lastSeq["ledger"])
		postings := make([]string, len(entry.Postings))
		for i, p := range entry.Postings {
			postings[i] = strings.Join(strings.Fields(fmt.Sprintf("%s %s %+d", p.Account.Book, p.Purpose, p.Amount)), " ")
		}
		line := fmt.Sprintf("ledger %s%s: %s", entry.Kind, field("payer", entry.Payer), strings.Join(postings, ", "))
		r.lines = append(r.lines, line)
	}
}

func (r *reporter) reportCourier(courier *state.Courier) {
	events, _ := r.state().EventsAfter(order.Actor{Role: order.Courier, ID: courier.ID}, r.lastSeq[courier.ID])
	for _, e := range events {
		r.lastSeq[courier.ID]++
		if e.OfferID != 0 {
			r.lines = append(r.lines, fmt.Sprintf("offer %d %s %s", e.OfferID, e.Kind, courier.ID))
		}
	}
	line := fmt.Sprint("jobs=", courier.Jobs) + field("flags", strings.Join(courier.Flags, ","))
	if offer := courier.Offer; offer != nil {
		line += fmt.Sprintf(" offer=%v pay=%d until=%s", offer.Children, offer.Pay, elapsed(offer.ExpiresAt))
	}
	r.show(courier.ID, line)
}

// describeResult is what the caller is told.
func describeResult(result command.Result) []string {
	if refused, ok := errors.AsType[*refusal.Error](result.Err); ok {
		line := "refused " + refused.Error() + field("orderId", refused.OrderID) + field("amount", refused.Debt)
		if refused.Menus != nil {
			line += fmt.Sprint(" menus=", refused.Menus)
		}
		return []string{line}
	}
	switch outcome := result.Outcome; {
	case result.Err != nil:
		return []string{"failed: " + result.Err.Error()}
	case outcome.Quote != nil:
		return describeQuote(outcome.Quote)
	case outcome.Placed != nil:
		o := outcome.Placed
		return []string{fmt.Sprintf("ok %s %s v%d%s", o.ID(), o.Status(), o.Version, describeSums(o.Quote.Plan.Sums()))}
	case outcome.Membership != nil:
		m := outcome.Membership
		return []string{fmt.Sprintf("ok v%d member=%d", m.Version, m.Member) + field("invitation", m.Invitation)}
	case outcome.Acted != nil:
		a := outcome.Acted
		return []string{fmt.Sprintf("ok %s", a.ID) + field("state", a.State) + field("waived", a.Waived) + field("owed", a.Owed)}
	case outcome.Refunded != nil:
		return []string{fmt.Sprintf("ok %s left=%d", outcome.Refunded.RefundID, outcome.Refunded.Left)}
	case outcome.Adjusted != nil:
		return []string{fmt.Sprintf("ok %+v", *outcome.Adjusted)}
	case outcome.Payout != nil:
		return []string{fmt.Sprintf("ok %+v", *outcome.Payout)}
	case outcome.MenuVersion != 0 || outcome.RulesVersion != 0:
		return []string{"ok" + field("menuVersion", outcome.MenuVersion) + field("rulesVersion", outcome.RulesVersion)}
	default:
		return nil
	}
}

func describeQuote(quote *order.Quote) []string {
	lines := []string{fmt.Sprintf("ok %s until=%s%s", quote.ID, elapsed(quote.ExpiresAt), describeSums(quote.Plan.Sums()))}
	for i, part := range quote.Plan.Parts {
		var items []string
		for _, line := range part.Lines {
			items = append(items, fmt.Sprintf("%s*%d", line.ItemID, line.Quantity))
		}
		lines = append(lines, fmt.Sprintf("part %d %s %v%s", i+1, part.RestaurantID, items, describeSums(part.Sums)))
		for _, share := range part.GroupShares {
			lines = append(lines, fmt.Sprintf("share of %d%s", share.Payer, describeSums(share.Sums)))
		}
	}
	return lines
}

func describeSums(s money.Sums) string {
	return field("subtotal", s.Subtotal) + field("discount", s.Discount) + field("tax", s.Tax) +
		field("fee", s.Fee) + field("tip", s.Tip) + field("total", s.Total)
}

// field returns " name=value", or nothing for a zero value.
func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf(" %s=%v", name, value)
}

// elapsed counts from the city's founding, and keeps "none" as 0.
func elapsed(at logtime.Time) time.Duration {
	if at == 0 {
		return 0
	}
	return at.Clock().Sub(founded.Clock())
}
