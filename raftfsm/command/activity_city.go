package command

import (
	"bytes"

	"tiffin/raftfsm/activity"
)

func (c *PatchRules) describe(t *txn) *description {
	next, _ := t.Rules().Merged(c.Patch) // the apply has just done the same
	before, _ := t.Rules().MarshalMsg(nil)
	after, _ := next.MarshalMsg(nil)
	if bytes.Equal(before, after) {
		return nil
	}
	return &description{action: "rules.patch", subject: t.City().ID, read: func() activity.Values {
		return activity.Values{RulesVersion: t.RulesVersion()}
	}}
}

// describe records a restore or a recovery, which is made while no cell runs, once the city has a leader again.
func (*Lead) describe(t *txn) *description {
	revival := t.Revival()
	if !revival.NeverLed {
		return nil
	}
	action := "city.recover"
	if revival.FromBackup {
		action = "city.restore"
	}
	return &description{action: action, subject: t.City().ID, details: []activity.Field{activity.Time("stateOf", revival.StateOf)}}
}

func (*ResumePayments) describe(t *txn) *description {
	return &description{action: "payments.resume", subject: t.City().ID, read: func() activity.Values {
		return activity.Of(activity.Bool("paymentsPaused", t.Revival().PaymentsPaused))
	}}
}

func (c *BookLostPayment) describe(t *txn) *description {
	id, intentID := c.Payment.OrderID, c.Payment.IntentID
	return &description{action: "lost_payment.book", subject: id.String(), read: func() activity.Values {
		booked := t.LostPayment(id, intentID)
		if booked == nil {
			return activity.Values{}
		}
		return activity.Of(activity.Text("intentId", intentID), activity.Number("amount", booked.Kept()))
	}}
}

func (*RemoveArchived) describe(t *txn) *description {
	if t.outcome.Batch.Done == 0 {
		return nil
	}
	details := []activity.Field{activity.Number("orders", t.outcome.Batch.Done)}
	return &description{action: "orders.archive", subject: t.City().ID, details: details, isBatch: true}
}
