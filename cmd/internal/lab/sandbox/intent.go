package sandbox

import "net/http"

// An intent's status, in Stripe's spelling.
const (
	statusDeclined       = "requires_payment_method"
	statusRequiresAction = "requires_action"
	statusHeld           = "requires_capture"
	statusCaptured       = "succeeded"
	statusCancelled      = "canceled"
)

// intent is a payment as it is stored. Its currency and amounts are in Stripe's form.
type intent struct {
	ID           string            `json:"id"`
	Status       string            `json:"status"`
	Created      int64             `json:"created"`
	Method       string            `json:"method"`               // a name in cards
	SavedMethod  string            `json:"savedMethod,omitzero"` // the id under which that card is saved
	Customer     string            `json:"customer,omitzero"`
	SavesCard    bool              `json:"savesCard,omitzero"`
	ClientSecret string            `json:"clientSecret"`
	Currency     string            `json:"currency"`
	Amount       int64             `json:"amount"`
	Authorised   int64             `json:"authorised"`
	Captured     int64             `json:"captured"`
	Refunded     int64             `json:"refunded"`
	RefundIDs    []string          `json:"refundIds,omitzero"`
	Multicapture bool              `json:"multicapture,omitzero"`
	Chargebacks  int               `json:"chargebacks,omitzero"` // the disputes that have taken money and not given it back
	ChargedBack  int64             `json:"chargedBack,omitzero"` // how much that is
	Metadata     map[string]string `json:"metadata"`
	Decline      *apiError         `json:"decline,omitzero"`
}

func (in *intent) orderID() string {
	return in.Metadata["order_id"]
}

func (in *intent) capturable() int64 {
	if in.Status != statusHeld {
		return 0
	}
	return in.Authorised - in.Captured
}

func unexpectedState(in *intent, action string) reply {
	message := "You cannot " + action + " this PaymentIntent as it stands. Its status is " + in.Status + "."
	return invalid("payment_intent_unexpected_state", "", message).about(in).reply(http.StatusBadRequest)
}

func noSuchIntent(param, id string) apiError {
	return invalid("resource_missing", param, "No such payment_intent: '"+id+"'")
}

// change lets decide answer a call on a stored intent, and keeps the intent as
// decide left it if the answer is a success.
func (r records) change(id string, missing reply, decide func(*intent) reply) (reply, error) {
	in, err := load[intent](r, intentsTable, id)
	if err != nil || in == nil {
		return missing, err
	}
	answer := decide(in)
	if answer.status != http.StatusOK {
		return answer, nil
	}
	return cards[in.Method].withReplyFaults(answer), r.put(intentsTable, id, encode(in))
}
