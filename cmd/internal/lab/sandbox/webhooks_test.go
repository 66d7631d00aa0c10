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
	type delivery struct {
		path, orderID string
		notice        order.Notice
		err           error
	}
	r := openRig(t, "", "INR")
	inbox := make(chan delivery, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		orderID, notice, err := r.gateway.ReadWebhook(body, request.Header.Get("Stripe-Signature"))
		inbox <- delivery{request.URL.Path, orderID, notice, err}
	}))
	defer receiver.Close()
	urls := []string{receiver.URL + "/a", receiver.URL + "/b"}
	same(r, r.sandbox.SetWebhooks(Webhooks{URLs: urls, Secret: webhookSecret}), nil)
	expectDelivered := func(notice order.Notice) {
		r.Helper()
		r.sandbox.webhooks.underWay.Wait()
		got := map[delivery]int{}
		for len(inbox) > 0 {
			got[<-inbox]++
		}
		same(r, got, map[delivery]int{{"/a", "1", notice, nil}: 2, {"/b", "1", notice, nil}: 2})
	}

	waiting := r.hold("1", secureCard)
	r.authenticate(waiting.ClientSecret, false)
	expectDelivered(order.Notice{IntentID: waiting.ID, AuthoriseKey: "1:authorise"})
	r.authenticate(waiting.ClientSecret, true)
	expectDelivered(order.Notice{IntentID: waiting.ID, AuthoriseKey: "1:authorise", OfHold: true})

	paid := r.pay("2", "pm_sandbox_refund_pending")
	id := r.expect(done, refundOf(paid, 500)).Refunds[0].ID
	for _, how := range []string{"succeed", "fail"} {
		r.settle(id, how)
		r.settle(id, how)
		expectDelivered(order.Notice{IntentID: paid.ID})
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
	for _, bad := range []Webhooks{
		{URLs: []string{"http://receiver.invalid"}},
		{URLs: []string{"receiver.invalid"}, Secret: webhookSecret},
	} {
		if r.sandbox.SetWebhooks(bad) == nil {
			t.Errorf("%+v was taken", bad)
		}
	}
}
