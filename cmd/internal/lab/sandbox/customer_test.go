package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const (
	secureCard = "pm_card_authenticationRequired"
	authFailed = "payment_intent_authentication_failure"
)

func (r *rig) authenticate(clientSecret string, succeed bool) (status int) {
	return r.send("POST /sandbox/authenticate", fmt.Sprintf(`{"clientSecret":%q,"succeed":%t}`, clientSecret, succeed)).code
}

func saving(request gateway.Request) gateway.Request {
	request.SaveCard = true
	return request
}

func absentHoldOf(orderID string, card order.Card) gateway.Request {
	request := holdOf(orderID, "")
	request.Card = card
	request.OffSession = true
	return request
}

func TestPassing3DSecure(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		asked := r.expect(done, saving(holdOf("1", secureCard)))
		waiting := asked.Intent
		same(r, waiting, order.Intent{ID: waiting.ID, Hold: order.HoldNeedsAction, ClientSecret: waiting.ClientSecret})
		same(r, asked.Saved, nil)
		same(r, r.expect(done, lookUpOf(waiting)).Intent, waiting)

		same(r, r.authenticate(waiting.ClientSecret+"x", true), http.StatusNotFound)
		same(r, r.authenticate(waiting.ClientSecret, true), http.StatusOK)
		same(r, r.authenticate(waiting.ClientSecret, false), http.StatusBadRequest)
		seen := r.expect(done, saving(lookUpOf(waiting)))
		same(r, seen.Intent, order.Intent{ID: waiting.ID, Hold: order.HoldOpen, Authorised: 1000})
		same(r, r.expect(done, saving(holdOf("1", secureCard))).Saved, seen.Saved)

		refused := r.expect("authentication_required", absentHoldOf("2", *seen.Saved)).Intent
		same(r, refused, order.Intent{ID: refused.ID, Hold: order.HoldClosed})
	})
}

func TestFailingOrLeaving3DSecure(t *testing.T) {
	for _, fails := range []bool{true, false} {
		r := openRig(t, "", "INR")
		waiting := r.hold("1", secureCard)
		if fails {
			same(r, r.authenticate(waiting.ClientSecret, false), http.StatusOK)
			failed := order.Intent{ID: waiting.ID, Hold: order.HoldNeedsAction}
			same(r, r.expect(authFailed, lookUpOf(waiting)).Intent, failed)
			same(r, r.expect(authFailed, holdOf("1", secureCard)).Intent, failed)
		}
		same(r, r.expect(done, voidOf(waiting)).Intent, order.Intent{ID: waiting.ID, Hold: order.HoldClosed})
		same(r, r.authenticate(waiting.ClientSecret, true), http.StatusBadRequest)
		r.expectBooks("1", 0, 0, 0, true)
	}
}

func TestAFailed3DSecureCanStillBecomeAHold(t *testing.T) {
	r := openRig(t, "", "INR")
	waiting := r.hold("1", secureCard)
	r.authenticate(waiting.ClientSecret, false)
	r.authenticate(waiting.ClientSecret, true)
	same(r, r.expect(done, voidOf(waiting)).Intent.Authorised, 1000)
	r.expectBooks("1", 1000, 0, 0, true)
}

func TestASavedCardWorksOnlyWithItsOwner(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		const method = "pm_sandbox_multicapture"
		card := *r.expect(done, saving(holdOf("1", method))).Saved
		same(r, card, order.Card{MethodID: card.MethodID, OwnerID: card.OwnerID,
			Brand: "visa", Last4: "4242", ExpMonth: 12, ExpYear: 2099})
		same(r, *r.expect(done, saving(holdOf("1", method))).Saved, card)
		later := r.expect(done, absentHoldOf("2", card))
		same(r, later.Intent.Captures, order.CaptureSeveral)
		same(r, later.Saved, nil)
		r.expect(done, saving(absentHoldOf("3", card)))

		stranger := r.expect(done, saving(holdOf("4", method))).Saved.OwnerID
		r.expect("payment_method_unusable", holdOf("5", card.MethodID))
		r.expect("payment_method_unusable", absentHoldOf("6", order.Card{MethodID: card.MethodID, OwnerID: stranger}))
		r.expect("resource_missing", absentHoldOf("7", order.Card{MethodID: card.MethodID, OwnerID: "cus_0"}))

		second := saving(holdOf("8", "pm_card_visa"))
		second.Card.OwnerID = card.OwnerID
		same(r, r.expect(done, second).Saved.OwnerID, card.OwnerID)
		same(r, r.expect("card_declined", saving(holdOf("9", "pm_card_chargeDeclined"))).Saved, nil)
	})
}

func TestAnOrderOutlivesAFaultInSavingItsCard(t *testing.T) {
	r := openRig(t, "", "INR")
	header := http.Header{}
	r.connect("INR", configs.Payments{}, roundTripper(func(request *http.Request) (*http.Response, error) {
		if request.URL.Path != "/v1/customers" {
			return r.transport.RoundTrip(request)
		}
		body := io.NopCloser(strings.NewReader(faultBody))
		return &http.Response{StatusCode: http.StatusInternalServerError, Header: header, Body: body}, nil
	}))
	r.expectError("500", saving(holdOf("1", "pm_card_visa")))
	header.Set("Idempotent-Replayed", "true")
	same(r, r.expect(done, saving(holdOf("1", "pm_card_visa"))).Saved, nil)
	r.expectBooks("1", 1000, 0, 0, false)
}
