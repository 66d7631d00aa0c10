package sandbox

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// outsideChange is the doing of a customer or a bank, which Tiffin learns of only by
// webhook or by asking. It names its event, whose object is the answer's body, unless
// nothing has changed or Tiffin takes no such event.
type outsideChange func(records) (answer reply, eventType string, err error)

func (s *Sandbox) happen(change outsideChange) (answer reply, err error) {
	var eventType string
	err = s.store.update(func(t tx) (err error) {
		answer, eventType, err = change(records{t})
		return err
	})
	if err == nil && eventType != "" {
		s.webhooks.send(eventType, answer.body)
	}
	return answer, err
}

// authenticate stands in for the customer's app at 3-D Secure. As at Stripe, a customer
// who has failed can try again until the intent is cancelled.
func (s *Sandbox) authenticate(request *http.Request) (reply, error) {
	var attempt struct {
		ClientSecret string `json:"clientSecret"`
		Succeed      *bool  `json:"succeed"`
	}
	readable := json.UnmarshalRead(request.Body, &attempt, json.RejectUnknownMembers(true)) == nil
	if !readable || attempt.Succeed == nil {
		return badRequest("", "", `Send JSON such as {"clientSecret": "...", "succeed": true}.`), nil
	}
	id, _, _ := strings.Cut(attempt.ClientSecret, secretInfix)
	return s.happen(func(r records) (reply, string, error) {
		in, err := load[intent](r, intentsTable, id)
		if err != nil || in == nil || in.ClientSecret != attempt.ClientSecret {
			return invalid("resource_missing", "clientSecret", "No payment has this client secret.").reply(http.StatusNotFound), "", err
		}
		if !cards[in.Method].needsAuthentication || (in.Status != statusRequiresAction && in.Status != statusDeclined) {
			return unexpectedState(in, "authenticate"), "", nil
		}
		eventType := "payment_intent.amount_capturable_updated"
		if *attempt.Succeed {
			err = r.hold(in)
		} else {
			eventType, in.Status, in.Decline = "payment_intent.payment_failed", statusDeclined, &authenticationFailed
		}
		return success(in.object(false)), eventType, errors.Join(err, r.put(intentsTable, id, encode(in)))
	})
}

// settleRefund stands in for the bank, which can fail even a refund that had succeeded.
func (s *Sandbox) settleRefund(status string) handler {
	eventType := "refund.updated"
	if status == refundFailed {
		eventType = "refund.failed"
	}
	return func(request *http.Request) (reply, error) {
		id := request.PathValue("id")
		return s.happen(func(r records) (reply, string, error) {
			re, err := load[refundObject](r, refundsTable, id)
			switch {
			case err != nil || re == nil:
				return invalid("resource_missing", "id", "No such refund: '"+id+"'").reply(http.StatusNotFound), "", err
			case re.Status == status:
				return success(re), "", nil
			case re.Status == refundFailed:
				return badRequest("", "", "A refund that has failed stays so."), "", nil
			}
			in, err := load[intent](r, intentsTable, re.IntentID)
			if err != nil {
				return reply{}, "", err
			}
			re.become(status, in)
			return success(re), eventType, errors.Join(r.put(refundsTable, id, encode(re)), r.put(intentsTable, in.ID, encode(in)))
		})
	}
}
