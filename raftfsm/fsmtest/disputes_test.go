package fsmtest

import (
	"cmp"
	"fmt"
	"slices"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

// dispute is the model provider's record of the one dispute that a payment may have.
type dispute struct {
	status string // inquiry, opened, won or lost
	amount int64
}

var _ = declare("dispute", moveDispute)

// dispute ORDER inquiry|opened|won|lost [amount=] [payer=] is the customer's bank at work. Tiffin is not told.
func moveDispute(s *script, w words) raftfsm.Request {
	held, amount := s.provider.payments[s.bill(w)], s.number(w.take("amount"))
	if held == nil || held.Captured == 0 {
		return raftfsm.Request{}
	}
	if held.dispute == nil {
		held.dispute = &dispute{amount: cmp.Or(amount, held.Captured)}
	}
	held.dispute.status = w.args[1]
	return raftfsm.Request{}
}

var _ = declare("renew", renewKey)

// renew ORDER [spent=NUMBER] [payer=] is the provider having stored a rejection under the call's key, or under an earlier one.
func renewKey(s *script, w words) raftfsm.Request {
	id := s.bill(w)
	spent := *paymentOf(s.state().Order(id.order), id.payer).Call
	if number := w.take("spent"); number != "" {
		spent.Renewals = int(s.number(number))
	}
	return raftfsm.Request{Command: &command.RenewCallKey{OrderID: id.order, SpentKey: spent.IdempotencyKey()}}
}

func (p *payment) isChargedBack() bool {
	return p.dispute != nil && (p.dispute.status == "opened" || p.dispute.status == "lost")
}

// chargedBack is what the bank has. Only where the provider knows of no dispute does the word of staff count.
func (p *payment) chargedBack(recorded *order.Payment) int64 {
	switch {
	case p.isChargedBack():
		return min(p.dispute.amount, p.Captured)
	case p.dispute != nil:
		return 0
	default:
		return recorded.Manual.ChargedBack
	}
}

func (p *payment) shownDisputes() *order.Disputes {
	if p.dispute == nil {
		return nil
	}
	stages := map[string]order.DisputeStage{"inquiry": order.DisputeInquiry, "opened": order.DisputeOpen}
	shown := &order.Disputes{Stage: stages[p.dispute.status]}
	if p.isChargedBack() {
		shown.Withdrawn = p.dispute.amount
	}
	return shown
}

// refuseDisputedRefund answers as the gateway does: with whatever Tiffin does not know yet, or else with a refusal.
func (p *payment) refuseDisputedRefund(asked *order.Payment) order.CallResult {
	shown := p.shownDisputes()
	if asked.Disputes == nil || *asked.Disputes != *shown || p.refunded() > asked.Refunded() {
		return order.CallResult{Key: asked.Call.Key, Refunds: slices.Clone(p.refunds), Disputes: shown}
	}
	p.sentBack = append(p.sentBack, asked.Call.Amount)
	return order.CallResult{Key: asked.Call.Key, Refusal: "charge_disputed"}
}

// endDispute has the bank decide, one way or the other.
func (p *payment) endDispute() {
	if p.dispute == nil {
		return
	}
	switch {
	case p.dispute.status == "opened" && p.dispute.amount%2 == 0:
		p.dispute.status = "lost"
	case p.dispute.status != "lost":
		p.dispute.status = "won"
	}
}

// moveDispute returns the next step of a payment's dispute, or something that Tiffin does in the midst of one.
func (w *workload) moveDispute(name string, o *order.Order, p *order.Payment) string {
	payer := " payer=" + billOf(o, p).payer
	if w.provider.payments[billOf(o, p)].dispute == nil {
		amount := w.oneOf("", "", " amount=41", fmt.Sprint(" amount=", p.Intent.Captured+5))
		return "dispute " + name + w.oneOf(" opened", " opened", " inquiry") + amount + payer
	}
	seq := 1 + w.IntN(len(o.Children))
	return w.oneOf("dispute "+name+w.oneOf(" opened", " won", " lost")+payer, "webhook "+name+payer,
		fmt.Sprintf("refund %s-%d %d", name, seq, 1+w.Int64N(o.OwedFor(seq)+1)))
}
