package sandbox

import (
	"cmp"
	"strings"
)

// latestCharge is the one field that can be expanded.
const latestCharge = "latest_charge"

// intentObject is an intent as Stripe shows it.
type intentObject struct {
	ID               string            `json:"id"`
	Object           string            `json:"object"`
	Status           string            `json:"status"`
	Created          int64             `json:"created"`
	Currency         string            `json:"currency"`
	Amount           int64             `json:"amount"`
	AmountCapturable int64             `json:"amount_capturable"`
	AmountReceived   int64             `json:"amount_received"`
	CaptureMethod    string            `json:"capture_method"`
	ClientSecret     string            `json:"client_secret"`
	Customer         string            `json:"customer,omitempty"`
	PaymentMethod    string            `json:"payment_method"`
	LatestCharge     any               `json:"latest_charge"` // nil, an id or a chargeObject
	Metadata         map[string]string `json:"metadata"`
	LastPaymentError *apiError         `json:"last_payment_error"`
	Livemode         bool              `json:"livemode"`
}

type chargeObject struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Status  string `json:"status"`
	Details struct {
		Card cardObject `json:"card"`
	} `json:"payment_method_details"`
}

type cardObject struct {
	Brand        string `json:"brand"`
	Last4        string `json:"last4"`
	ExpMonth     int    `json:"exp_month"`
	ExpYear      int    `json:"exp_year"`
	Multicapture struct {
		Status string `json:"status"`
	} `json:"multicapture"`
}

func (in *intent) object(expandCharge bool) intentObject {
	object := intentObject{
		ID:               in.ID,
		Object:           "payment_intent",
		Status:           in.Status,
		Created:          in.Created,
		Currency:         in.Currency,
		Amount:           in.Amount,
		AmountCapturable: in.capturable(),
		AmountReceived:   in.Captured,
		CaptureMethod:    "manual",
		ClientSecret:     in.ClientSecret,
		Customer:         in.Customer,
		PaymentMethod:    cmp.Or(in.SavedMethod, in.Method),
		Metadata:         in.Metadata,
		LastPaymentError: in.Decline,
	}
	// There is no charge until the bank has been asked, which comes after 3-D Secure.
	if in.Authorised > 0 || cards[in.Method].declined {
		charge := in.charge()
		object.LatestCharge = charge.ID
		if expandCharge {
			object.LatestCharge = charge
		}
	}
	return object
}

func (in *intent) charge() chargeObject {
	charge := chargeObject{ID: "ch" + strings.TrimPrefix(in.ID, "pi"), Object: "charge", Status: "failed"}
	card := cardObject{Brand: "visa", Last4: "4242", ExpMonth: 12, ExpYear: 2099}
	card.Multicapture.Status = "unavailable"
	if in.Authorised > 0 {
		charge.Status = "succeeded"
	}
	if in.Multicapture {
		card.Multicapture.Status = "available"
	}
	charge.Details.Card = card
	return charge
}
