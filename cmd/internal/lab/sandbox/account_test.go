package sandbox

import (
	"net/http"
	"testing"
	"time"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

func TestAnAccountWithoutMulticaptureSellsByDefault(t *testing.T) {
	r := openRig(t, "", "INR")
	same(r, r.send("PUT /sandbox/account", `{"noMulticapture":true}`).code, http.StatusOK)
	r.expectError("payment_intent_invalid_parameter", holdOf("1", "pm_card_visa"))
	r.connect("INR", configs.Payments{}, r.transport)
	same(r, r.hold("2", "pm_sandbox_multicapture").Captures, order.CaptureOnce)

	// The first call's key has the rejection for good.
	first := holdOf("1", "pm_card_visa")
	r.expectError("payment_intent_invalid_parameter", first)
	first.Renewals++
	r.expect(done, first)
	r.expectBooks("1", 1000, 0, 0, false)
}

func TestARestrictedAccountRejectsWritesUntilItIsPutRight(t *testing.T) {
	r := openRig(t, "", "INR")
	r.send("PUT /sandbox/account", `{"restricted":true}`)
	call := holdOf("1", "pm_card_visa")
	r.expectError("account_invalid", call)
	r.send("PUT /sandbox/account", `{}`)
	r.expectError("account_invalid", call)
	call.Renewals++
	r.expect(done, call)
	r.expectBooks("1", 1000, 0, 0, false)
}

func TestAnAuthorisationOutlivesAChangeOfMulticapture(t *testing.T) {
	for _, before := range []bool{true, false} {
		r := openRig(t, "", "INR")
		r.connect("INR", configs.Payments{Multicapture: before}, r.transport)
		held := r.hold("1", "pm_sandbox_multicapture")
		r.connect("INR", configs.Payments{Multicapture: !before}, roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.URL.Path == "/v1/payment_intents/search" {
				t.Error("it relied on the search, which lags")
			}
			return r.transport.RoundTrip(request)
		}))
		same(r, r.hold("1", "pm_sandbox_multicapture"), held)
		r.expectBooks("1", 1000, 0, 0, false)
	}
}

func TestTheAccountsRateLimits(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		for _, body := range []string{`{"callsPerSecond":-1}`, `{"callsPerMinute":1}`} {
			same(r, r.send("PUT /sandbox/account", body).code, http.StatusBadRequest)
		}
		r.send("PUT /sandbox/account", `{"callsPerSecond":3,"endpointCallsPerSecond":2}`)
		for range 2 {
			var got []int
			for _, path := range []string{"payment_intents/a", "payment_intents/b", "payment_intents/c", "refunds", "disputes"} {
				got = append(got, r.send("GET /v1/"+path, "").code)
			}
			same(r, got, []int{404, 404, 429, 200, 429})
			time.Sleep(time.Second)
		}
	})
}
