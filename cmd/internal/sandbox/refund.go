package sandbox

import "net/http"

// refund gives back captured money: all that is left, unless an amount is given.
type refund struct {
	intentID    string
	amount      int64
	amountGiven bool
	metadata    map[string]string
}

// refundObject is a refund as Stripe shows it.
type refundObject struct {
	ID       string            `json:"id"`
	Object   string            `json:"object"`
	Status   string            `json:"status"`
	IntentID string            `json:"payment_intent"`
	Currency string            `json:"currency"`
	Amount   int64             `json:"amount"`
	Metadata map[string]string `json:"metadata"`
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
	missing := noSuchIntent("payment_intent", re.intentID).reply(http.StatusBadRequest)
	return r.change(re.intentID, missing, func(in *intent) reply { return re.decide(in, id) })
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
	case left == 0:
		return badRequest("charge_already_refunded", "", "This payment has already been refunded.")
	case amount > left:
		return badRequest("amount_too_large", "amount", "The amount is more than is left to refund.")
	case amount%unitsPerMinor(in.Currency) != 0:
		return notWhole("amount", in.Currency)
	}
	in.Refunded += amount
	return success(refundObject{
		ID: id, Object: "refund", Status: "succeeded",
		IntentID: in.ID, Currency: in.Currency, Amount: amount, Metadata: re.metadata,
	})
}
