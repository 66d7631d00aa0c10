package sandbox

import (
	"cmp"
	"errors"
	"net/http"
	"time"
)

// A refund's status, in Stripe's spelling.
const (
	refundPending   = "pending"
	refundSucceeded = "succeeded"
	refundFailed    = "failed"
)

// refund gives back captured money: all that is left, unless an amount is given.
type refund struct {
	intentID    string
	amount      int64
	amountGiven bool
	metadata    map[string]string
}

// refundObject is a refund as Stripe shows it, and as it is stored.
type refundObject struct {
	ID            string            `json:"id"`
	Object        string            `json:"object"`
	Status        string            `json:"status"`
	FailureReason string            `json:"failure_reason,omitempty"`
	Created       int64             `json:"created"`
	IntentID      string            `json:"payment_intent"`
	Currency      string            `json:"currency"`
	Amount        int64             `json:"amount"`
	Metadata      map[string]string `json:"metadata"`
}

func parseRefund(_ *http.Request, f *form) operation {
	f.require("payment_intent")
	re := refund{intentID: f.text("payment_intent"), metadata: f.metadata()}
	re.amount, re.amountGiven = f.amount("amount", 1)
	return re
}

func (re refund) apply(r records) (reply, error) {
	id, err := r.newID("re")
	if err != nil {
		return reply{}, err
	}
	var putErr error
	missing := noSuchIntent("payment_intent", re.intentID).reply(http.StatusBadRequest)
	answer, err := r.change(re.intentID, missing, func(in *intent) reply {
		answer := re.decide(in, id)
		if answer.status == http.StatusOK {
			putErr = r.put(refundsTable, id, answer.body)
		}
		return answer
	})
	return answer, errors.Join(err, putErr)
}

func (re refund) decide(in *intent, id string) reply {
	left := in.Captured - in.Refunded
	amount := left
	if re.amountGiven {
		amount = re.amount
	}
	switch {
	case in.Captured == 0:
		return unexpectedState(in, "refund")
	case in.Chargebacks > 0:
		return badRequest("charge_disputed", "", "This payment has been charged back, so it cannot be refunded.")
	case left == 0:
		return badRequest("charge_already_refunded", "", "This payment has already been refunded.")
	case amount > left:
		return badRequest("amount_too_large", "amount", "The amount is more than is left to refund.")
	case amount%stepOf(in.Currency) != 0:
		return notAMultipleOfStep("amount", in.Currency)
	}
	made := refundObject{
		ID: id, Object: "refund", Created: time.Now().Unix(),
		IntentID: in.ID, Currency: in.Currency, Amount: amount, Metadata: re.metadata,
	}
	in.Refunded += amount
	in.RefundIDs = append(in.RefundIDs, id)
	made.setStatus(cmp.Or(cards[in.Method].refundStatus, refundSucceeded), in)
	return success(made)
}

// setStatus changes the status of a refund that has not failed. If it fails, its amount goes back to the intent.
func (re *refundObject) setStatus(status string, in *intent) {
	re.Status = status
	if status == refundFailed {
		re.FailureReason = "expired_or_canceled_card"
		in.Refunded -= re.Amount
	}
}
