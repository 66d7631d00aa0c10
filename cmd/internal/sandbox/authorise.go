package sandbox

import (
	"net/http"
	"strings"

	"github.com/bojanz/currency"
)

// authorise creates and confirms an intent that is to be captured later.
type authorise struct {
	amount            int64
	currency          string
	method            string
	metadata          map[string]string
	wantsMulticapture bool
	errorOnAction     bool
}

func parseAuthorise(_ *http.Request, f *form) operation {
	f.require("amount", "currency", "payment_method", "capture_method", "confirm")
	f.oneOf("capture_method", "manual")
	f.oneOf("confirm", "true")
	f.oneOf("payment_method_types[0]", "card")
	amount, _ := f.amount("amount", 1)
	a := authorise{
		amount:            amount,
		currency:          strings.ToLower(f.text("currency")),
		method:            f.text("payment_method"),
		metadata:          f.metadata(),
		wantsMulticapture: f.oneOf("payment_method_options[card][request_multicapture]", "if_available", "never") == "if_available",
		errorOnAction:     f.flag("error_on_requires_action", false),
	}
	if !currency.IsValid(strings.ToUpper(a.currency)) {
		f.refuse("", "currency", "Invalid currency: "+a.currency+".")
	}
	return a
}

func (a authorise) apply(r records) (reply, error) {
	card, known := cards[a.method]
	if !known {
		return badRequest("resource_missing", "payment_method", "No such PaymentMethod: '"+a.method+"'"), nil
	}
	if a.amount%unitsPerMinor(a.currency) != 0 {
		return notWhole("amount", a.currency), nil
	}
	id, err := r.newID("pi")
	if err != nil {
		return reply{}, err
	}
	in := &intent{ID: id, Method: a.method, Currency: a.currency, Amount: a.amount, Metadata: a.metadata}
	switch {
	case card.declined:
		in.Status, in.Decline = statusDeclined, &cardDeclined
	case card.needsAuthentication && a.errorOnAction:
		in.Status, in.Decline = statusDeclined, &authenticationRequired
	case card.needsAuthentication:
		in.Status = statusRequiresAction
	default:
		in.Status, in.Authorised = statusHeld, a.amount
		in.Multicapture = card.multicapture && a.wantsMulticapture
	}
	answer := success(in.object())
	if in.Decline != nil {
		answer = in.Decline.about(in).reply(http.StatusPaymentRequired)
	}
	answer.slow, answer.dropped = card.slow, card.losesReplies
	return answer, r.addIntent(in)
}
