package apitest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"tiffin/cmd/internal/lab/sandbox"
)

const providerKey, webhookSecret = "sk_test_api", "whsec_api"

// provider is the payment sandbox, with switches for faults and with its webhooks aimed at the router.
type provider struct {
	sandbox     *sandbox.Sandbox
	calls       atomic.Int64 // to Stripe's routes
	instead     atomic.Pointer[http.HandlerFunc]
	webhooksOff atomic.Bool
	writesOff   atomic.Bool
	delivered   chan int // the status that each webhook got
	toRouter    http.RoundTripper
}

func (c *city) startProvider() {
	c.t.Helper()
	box, err := sandbox.Open("")
	must(c.t, err)
	p := &provider{sandbox: box, delivered: make(chan int, 100), toRouter: checking{&http.Transport{DisableKeepAlives: true}, c}}
	urls := []string{c.routerURL + "/cities/blr/stripe-events"}
	must(c.t, box.SetWebhooks(sandbox.Webhooks{URLs: urls, Secret: webhookSecret, Transport: p}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			p.calls.Add(1)
		}
		if instead := p.instead.Load(); instead != nil {
			(*instead)(w, r)
		} else if p.writesOff.Load() && r.Method == http.MethodPost {
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			box.ServeHTTP(w, r)
		}
	}))
	t := c.t
	t.Cleanup(func() {
		defer server.Close() // last, since it waits for the slow calls that closing the books ends
		must(t, box.Close())
	})
	c.provider = p
	c.sandboxURL = server.URL
}

// RoundTrip delivers a webhook.
func (p *provider) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.webhooksOff.Load() {
		return nil, http.ErrServerClosed
	}
	response, err := p.toRouter.RoundTrip(request)
	if err == nil {
		p.delivered <- response.StatusCode
	}
	return response, err
}

// atProvider calls the sandbox as a bank, a customer's app or somebody at the dashboard would.
func (c *city) atProvider() caller {
	return caller{city: c, url: c.sandboxURL}.bearing(providerKey).with("Content-Type", "application/x-www-form-urlencoded")
}

// books returns the sandbox's own record of one order or, with "", of all.
func (c *city) books(orderID string) reply {
	c.t.Helper()
	return caller{city: c, url: c.sandboxURL}.get("/sandbox/payments?order=" + orderID)
}

// awaitWebhook returns once both copies of the sandbox's next event have been taken, and acted on.
func (c *city) awaitWebhook() {
	c.t.Helper()
	for range 2 {
		if status := <-c.provider.delivered; status != http.StatusNoContent {
			c.t.Fatalf("a webhook got %d", status)
		}
		c.settle()
	}
}

// lastRefund is the provider's id of an order's newest refund.
func (c *city) lastRefund(orderID string) string {
	c.t.Helper()
	return c.atProvider().get("/v1/refunds?payment_intent="+c.books(orderID).text("payments.0.id")).is(200, "").text("data.0.id")
}
