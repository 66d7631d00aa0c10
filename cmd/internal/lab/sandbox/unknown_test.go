package sandbox

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
)

const (
	faultyCard  = "pm_sandbox_server_error"
	faultBody   = `{"error":{"type":"api_error"}}`
	searchRoute = "GET /v1/payment_intents/search"
	aDayAndMore = 25 * time.Hour
)

func aged(request gateway.Request, age time.Duration) gateway.Request {
	request.Age = age
	return request
}

func (r *rig) answerSearches(status int, body string) {
	r.intercept(func(route string) (int, string) {
		if route == searchRoute {
			return status, body
		}
		return 0, ""
	})
}

func TestAFaultIsResolvedByLookingUp(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		twice := func(request gateway.Request) order.CallResult {
			first := r.expect(done, request)
			same(r, r.expect(done, request), first)
			return first
		}
		paid := twice(captureOf(twice(holdOf("1", faultyCard)).Intent, 900)).Intent
		same(r, len(twice(refundOf(paid, 100)).Refunds), 1)
		r.expectBooks("1", 1000, 900, 100, false)
		twice(voidOf(r.hold("2", faultyCard)))
		r.expectBooks("2", 1000, 0, 0, true)

		for _, replayed := range []bool{false, true} {
			got := r.send(createRoute, holdForm+faultyCard, "Idempotency-Key", "k")
			same(r, []any{got.code, got.replayed}, []any{http.StatusInternalServerError, replayed})
		}
	})
}

func TestAFaultyCardHidesNoRefusal(t *testing.T) {
	r := openRig(t, "", "INR")
	paid := r.expect(done, captureOf(r.hold("1", faultyCard), 900)).Intent
	r.send("POST /sandbox/disputes", "payment_intent="+paid.ID)
	r.expectError("charge_disputed", refundOf(paid, 100))
}

func TestAWebhookBeatsALaggingSearch(t *testing.T) {
	r := openRig(t, "", "INR")
	r.answerSearches(http.StatusOK, `{"data":[]}`)
	request := holdOf("1", faultyCard)
	r.expectError("500", request)
	r.expectError("500", request)
	books, _ := r.sandbox.Books("1")
	request.Intent.ID = books.Payments[0].ID
	same(r, r.expect(done, request).Intent.Hold, order.HoldOpen)
	r.expectBooks("1", 1000, 0, 0, false)
}

func TestAnAccountWithoutSearchIsListed(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		r.answerSearches(http.StatusBadRequest, `{"error":{"type":"invalid_request_error"}}`)
		held := r.hold("first", faultyCard)
		time.Sleep(aDayAndMore)
		for i := range maxPageSize + 1 {
			r.hold(strconv.Itoa(i), "pm_card_visa")
		}
		same(r, r.expect(done, aged(holdOf("first", faultyCard), aDayAndMore)).Intent, held)
		r.expectBooks("first", 1000, 0, 0, false)
	})
}

func TestTheSandboxForgetsAKeyAfterADay(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		first := r.hold("1", "pm_card_visa")
		time.Sleep(aDayAndMore)
		if r.hold("1", "pm_card_visa").ID == first.ID {
			r.Error("the key was replayed")
		}
	})
}

func TestAnOldCallThatWasDoneIsNotSentAgain(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		repeatNextDay := func(request gateway.Request) order.Intent {
			first := r.expect(done, request)
			time.Sleep(aDayAndMore)
			routes := r.watch()
			same(r, r.expect(done, aged(request, aDayAndMore)), first)
			if strings.Contains(strings.Join(*routes, " "), "POST") {
				r.Errorf("an old %s sent %v", request.Kind, *routes)
			}
			return first.Intent
		}
		intent := repeatNextDay(saving(holdOf("1", "pm_sandbox_multicapture")))
		intent = repeatNextDay(partOf(intent, 300))
		intent = repeatNextDay(voidOf(intent))
		repeatNextDay(refundOf(intent, 100))
		r.expectBooks("1", 1000, 300, 100, false)
	})
}

func TestAnOldCallThatWasNotDoneIsSent(t *testing.T) {
	r := openRig(t, "", "INR")
	intent := r.expect(done, aged(holdOf("1", "pm_sandbox_multicapture"), aDayAndMore)).Intent
	intent = r.expect(done, aged(partOf(intent, 300), aDayAndMore)).Intent
	same(r, r.expect(done, aged(voidOf(intent), aDayAndMore)).Intent.Hold, order.HoldClosed)
	r.expect(done, aged(refundOf(intent, 100), aDayAndMore))
	r.expect("hold_lapsed", aged(captureOf(intent, 700), aDayAndMore))
	r.expectBooks("1", 1000, 300, 100, false)
}

func TestAnAbandonedAuthorisation(t *testing.T) {
	r := openRig(t, "", "INR")
	abandoned := func(since time.Duration) gateway.Request {
		request := aged(holdOf("1", "pm_card_visa"), 2*time.Hour+since)
		request.AbandonedFor = since
		return request
	}
	routes := r.watch()
	r.expect("abandoned", abandoned(61*time.Minute))
	r.expectError("may be behind", abandoned(31*time.Minute))
	same(r, *routes, []string{searchRoute, searchRoute})

	// Early on, the key is the quickest way to tell.
	held := r.expect(done, abandoned(29*time.Minute)).Intent
	same(r, r.expect(done, abandoned(31*time.Minute)).Intent, held)
	same(r, r.expect(done, abandoned(61*time.Minute)).Intent, held)

	r.answerSearches(http.StatusInternalServerError, faultBody)
	r.expectError("500", abandoned(61*time.Minute))
}
