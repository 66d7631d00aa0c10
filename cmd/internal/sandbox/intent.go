package sandbox

import (
	"net/http"
	"strings"
)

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
	Method       string            `json:"method"`
	Currency     string            `json:"currency"`
	Amount       int64             `json:"amount"`
	Authorised   int64             `json:"authorised"`
	Captured     int64             `json:"captured"`
	Refunded     int64             `json:"refunded"`
	Multicapture bool              `json:"multicapture,omitzero"`
	Metadata     map[string]string `json:"metadata"`
	Decline      *apiError         `json:"decline,omitzero"`
}

// intentObject is an intent as Stripe shows it.
type intentObject struct {
	ID               string            `json:"id"`
	Object           string            `json:"object"`
	Status           string            `json:"status"`
	Currency         string            `json:"currency"`
	Amount           int64             `json:"amount"`
	AmountCapturable int64             `json:"amount_capturable"`
	AmountReceived   int64             `json:"amount_received"`
	CaptureMethod    string            `json:"capture_method"`
	PaymentMethod    string            `json:"payment_method"`
	Metadata         map[string]string `json:"metadata"`
	LastPaymentError *apiError         `json:"last_payment_error"`
	Livemode         bool              `json:"livemode"`
}

func (in *intent) object() intentObject {
	return intentObject{
		ID:               in.ID,
		Object:           "payment_intent",
		Status:           in.Status,
		Currency:         in.Currency,
		Amount:           in.Amount,
		AmountCapturable: in.capturable(),
		AmountReceived:   in.Captured,
		CaptureMethod:    "manual",
		PaymentMethod:    in.Method,
		Metadata:         in.Metadata,
		LastPaymentError: in.Decline,
	}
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

// unitsPerMinor is how many of Stripe's units make one ISO 4217 minor unit.
func unitsPerMinor(currency string) int64 {
	if currency == "isk" || currency == "ugx" {
		return 100
	}
	return 1
}

func notWhole(param, currency string) reply {
	return badRequest("", param, "Amounts in "+strings.ToUpper(currency)+" must end in 00.")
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
	answer.dropped = cards[in.Method].losesReplies
	if answer.status != http.StatusOK {
		return answer, nil
	}
	return answer, r.put(intentsTable, id, encode(in))
}

func (s *Sandbox) retrieve(r *http.Request) (reply, error) {
	if problem := readForm(r).finish(); problem != nil {
		return *problem, nil
	}
	var in *intent
	err := s.store.view(func(t tx) (err error) {
		in, err = load[intent](records{t}, intentsTable, r.PathValue("id"))
		return err
	})
	if err != nil || in == nil {
		return noSuchIntent("intent", r.PathValue("id")).reply(http.StatusNotFound), err
	}
	return success(in.object()), nil
}
