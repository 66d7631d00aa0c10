package sandbox

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// outsideChange is a change that a customer or a bank makes, which Tiffin learns of only by webhook or by asking.
// It returns the type of the event to send, whose object is the answer's body. The type is empty if nothing has
// changed, or if Tiffin takes no such event.
type outsideChange func(records) (answer reply, eventType string, err error)

func (s *Sandbox) applyOutsideChange(change outsideChange) (answer reply, err error) {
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
	return s.applyOutsideChange(func(r records) (reply, string, error) {
		in, err := load[intent](r, intentsTable, id)
		if err != nil || in == nil || in.ClientSecret != attempt.ClientSecret {
			missing := invalid("resource_missing", "clientSecret", "No payment has this client secret.")
			return missing.reply(http.StatusNotFound), "", err
		}
		if !cards[in.Method].needsAuthentication || (in.Status != statusRequiresAction && in.Status != statusDeclined) {
			return unexpectedState(in, "authenticate"), "", nil
		}
		eventType := "payment_intent.amount_capturable_updated"
		if *attempt.Succeed {
			err = r.hold(in)
		} else {
			eventType = "payment_intent.payment_failed"
			in.Status = statusDeclined
			in.Decline = &authenticationFailed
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
		return s.applyOutsideChange(func(r records) (reply, string, error) {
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
			re.setStatus(status, in)
			err = errors.Join(r.put(refundsTable, id, encode(re)), r.put(intentsTable, in.ID, encode(in)))
			return success(re), eventType, err
		})
	}
}
