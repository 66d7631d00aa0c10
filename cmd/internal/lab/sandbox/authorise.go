package sandbox

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/bojanz/currency"
)

// secretInfix separates a client secret's intent id from its random tail.
const secretInfix = "_secret_"

// authorise creates and confirms an intent that is to be captured later.
type authorise struct {
	amount            int64
	currency          string
	method            string
	customer          string
	metadata          map[string]string
	wantsMulticapture bool
	lacksMulticapture bool // of the account
	savesCard         bool
	offSession        bool
	errorOnAction     bool
	expand            bool
}

func (s *Sandbox) parseAuthorise(_ *http.Request, f *form) operation {
	f.require("amount", "currency", "payment_method", "capture_method", "confirm")
	f.oneOf("capture_method", "manual")
	f.oneOf("confirm", "true")
	f.oneOf("payment_method_types[0]", "card")
	amount, _ := f.amount("amount", 1)
	const multicaptureParam = "payment_method_options[card][request_multicapture]"
	a := authorise{
		amount:            amount,
		currency:          strings.ToLower(f.text("currency")),
		method:            f.text("payment_method"),
		customer:          f.text("customer"),
		metadata:          f.metadata(),
		wantsMulticapture: f.oneOf(multicaptureParam, "if_available", "never") == "if_available",
		lacksMulticapture: s.account.Load().NoMulticapture,
		savesCard:         f.oneOf("setup_future_usage", "off_session", "on_session") != "",
		offSession:        f.flag("off_session", false),
		errorOnAction:     f.flag("error_on_requires_action", false),
		expand:            f.expands(latestCharge),
	}
	if !currency.IsValid(strings.ToUpper(a.currency)) {
		f.refuse("", "currency", "Invalid currency: "+a.currency+".")
	}
	if a.savesCard && a.offSession {
		f.refuse("", "setup_future_usage", "A card cannot be saved while its holder is away.")
	}
	return a
}

func (a authorise) apply(r records) (reply, error) {
	saved, err := load[savedCard](r, methodsTable, a.method)
	if err != nil {
		return reply{}, err
	}
	if problem := a.check(r, saved); problem != nil {
		return *problem, nil
	}
	id, err := r.newID("pi")
	if err != nil {
		return reply{}, err
	}
	in := &intent{
		ID:           id,
		Created:      time.Now().Unix(),
		ClientSecret: id + secretInfix + rand.Text(),
		Method:       a.method,
		Customer:     a.customer,
		SavesCard:    a.savesCard,
		Currency:     a.currency,
		Amount:       a.amount,
		Metadata:     a.metadata,
	}
	if saved != nil {
		in.Method = saved.Method
		in.SavedMethod = a.method
	}
	card := cards[in.Method]
	in.Multicapture = card.multicapture && a.wantsMulticapture
	switch {
	case card.declined:
		in.Status = statusDeclined
		in.Decline = &cardDeclined
	case card.needsAuthentication && (a.errorOnAction || a.offSession):
		in.Status = statusDeclined
		in.Decline = &authenticationRequired
	case card.needsAuthentication:
		in.Status = statusRequiresAction
	default:
		if err := r.hold(in); err != nil {
			return reply{}, err
		}
	}
	answer := success(in.object(a.expand))
	if in.Decline != nil {
		answer = in.Decline.about(in).reply(http.StatusPaymentRequired)
	}
	answer.slow = card.slow
	return card.withReplyFaults(answer), r.addIntent(in)
}

// check gives the reply to a request that makes no intent, or else nil.
func (a authorise) check(r records, saved *savedCard) *reply {
	switch _, known := cards[a.method]; {
	case !known && saved == nil:
		return new(badRequest("resource_missing", "payment_method", "No such PaymentMethod: '"+a.method+"'"))
	case a.customer != "" && r.get(customersTable, a.customer) == nil:
		return new(badRequest("resource_missing", "customer", "No such customer: '"+a.customer+"'"))
	case saved != nil && saved.Customer != a.customer:
		return new(badRequest("", "payment_method", "A saved card can only be charged along with its own customer."))
	case a.wantsMulticapture && a.lacksMulticapture:
		return new(badRequest("payment_intent_invalid_parameter", "", "This account is not eligible for multicapture."))
	case a.amount%stepOf(a.currency) != 0:
		return new(notAMultipleOfStep("amount", a.currency))
	case isBelowMinimum(a.amount, a.currency):
		return new(belowMinimum("amount", a.currency))
	default:
		return nil
	}
}

// hold authorises an intent, and saves its card if that was asked for.
func (r records) hold(in *intent) (err error) {
	in.Status = statusHeld
	in.Authorised = in.Amount
	in.Decline = nil
	if !in.SavesCard || in.Customer == "" || in.SavedMethod != "" {
		return nil
	}
	in.SavedMethod, err = r.newID("pm")
	if err != nil {
		return err
	}
	return r.put(methodsTable, in.SavedMethod, encode(savedCard{Method: in.Method, Customer: in.Customer}))
}
