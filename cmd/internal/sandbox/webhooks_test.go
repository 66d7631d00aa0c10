package sandbox

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"tiffin/raftfsm/order"
)

func TestEachOutsideChangeIsSentTwiceToEachURL(t *testing.T) {
	type heard struct {
		path, orderID string
		notice        order.Notice
		err           error
	}
	r, inbox := openRig(t, "", "INR"), make(chan heard, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		orderID, notice, err := r.gateway.ReadWebhook(body, request.Header.Get("Stripe-Signature"))
		inbox <- heard{request.URL.Path, orderID, notice, err}
	}))
	defer receiver.Close()
	same(r, r.sandbox.SetWebhooks(Webhooks{URLs: []string{receiver.URL + "/a", receiver.URL + "/b"}, Secret: webhookSecret}), nil)
	expectHeard := func(notice order.Notice) {
		r.Helper()
		r.sandbox.webhooks.underWay.Wait()
		got := map[heard]int{}
		for len(inbox) > 0 {
			got[<-inbox]++
		}
		same(r, got, map[heard]int{{"/a", "1", notice, nil}: 2, {"/b", "1", notice, nil}: 2})
	}

	waiting := r.hold("1", secureCard)
	r.authenticate(waiting.ClientSecret, false)
	expectHeard(order.Notice{IntentID: waiting.ID, AuthoriseKey: "1:authorise"})
	r.authenticate(waiting.ClientSecret, true)
	expectHeard(order.Notice{IntentID: waiting.ID, AuthoriseKey: "1:authorise", OfHold: true})

	paid := r.pay("2", "pm_sandbox_refund_pending")
	id := r.expect(done, refundOf(paid, 500)).Refunds[0].ID
	for _, how := range []string{"succeed", "fail"} {
		r.settle(id, how)
		r.settle(id, how)
		expectHeard(order.Notice{IntentID: paid.ID})
	}
}

func TestAHungReceiverHoldsUpNothing(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		start := time.Now()
		same(r, r.sandbox.SetWebhooks(Webhooks{
			URLs: []string{"http://receiver.invalid"}, Secret: webhookSecret,
			Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
				<-request.Context().Done()
				return nil, request.Context().Err()
			}),
		}), nil)
		same(r, r.authenticate(r.hold("1", secureCard).ClientSecret, true), http.StatusOK)
		same(r, r.sandbox.Close(), nil)
		same(r, time.Since(start), 0)
	})
}

func TestBadWebhookSettingsAreRefused(t *testing.T) {
	r := openRig(t, "", "INR")
	for _, bad := range []Webhooks{{URLs: []string{"http://receiver.invalid"}}, {URLs: []string{"receiver.invalid"}, Secret: webhookSecret}} {
		if r.sandbox.SetWebhooks(bad) == nil {
			t.Errorf("%+v was taken", bad)
		}
	}
}
