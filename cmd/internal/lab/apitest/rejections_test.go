package apitest

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
)

func (c *city) changeAccount(body string) {
	c.t.Helper()
	c.atProvider().do("PUT /sandbox/account", body).is(200, "")
}

func (c *city) wantProviderError(text string) {
	c.t.Helper()
	status := c.as(operator).atNode().get("/status").is(200, "").body
	cell := c.as(operator).get("/cities/blr/cell").is(200, "").body
	for _, body := range []string{status, cell} {
		if strings.Contains(body, "providerError") != (text != "") || !strings.Contains(body, text) {
			c.t.Errorf("got %s, want the provider's error to be %q", body, text)
		}
	}
	metrics := c.as(anyone).atNode().get("/metrics").is(200, "").body
	if isSet := strings.Contains(metrics, `tiffin_provider_rejects_requests{city="blr"} 1`); isSet != (text != "") {
		c.t.Errorf("the metric of rejections is set: %t", isSet)
	}
}

func TestAnAccountWithoutMulticaptureSellsAndOneBadCardIsNoTrouble(t *testing.T) {
	t.Parallel()
	c := start(t, func(config *configs.Node) { config.Payments.Multicapture = false })
	c.changeAccount(`{"noMulticapture":true}`)
	c.as(asha).get("/orders/"+c.place(dosaCart, visa)).is(200, `{"status":"PLACED"}`)
	c.as(asha).get("/orders/"+c.place(dosaCart, "pm_nonsense")).is(200, `{"status":"CANCELLED"}`)
	c.wantProviderError("")
}

func TestARejectedOrderWaitsForTheOperator(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.changeAccount(`{"noMulticapture":true}`)

	// The provider stores the rejection under the key, so the third request comes under another. Hold that one up.
	renewed, putRight := make(chan struct{}), make(chan struct{})
	var watch http.HandlerFunc = func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.Header.Get("Idempotency-Key"), "-authorise:1") {
			c.provider.sandbox.ServeHTTP(w, r)
			return
		}
		c.provider.instead.Store(nil)
		close(renewed)
		select {
		case <-putRight:
			c.provider.sandbox.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}
	c.provider.instead.Store(&watch)
	id := c.as(asha).keyed("first").do("POST /orders", checkout(c.quote(dosaCart), visa)).is(201, "").text("orderId")
	select {
	case <-renewed:
	case <-time.After(testTimeout):
		t.Fatal("the call got no new key")
	}
	c.as(asha).get("/orders/"+id).is(200, `{"status":"PENDING_PAYMENT"}`)
	c.wantProviderError("not eligible for multicapture")

	c.changeAccount(`{}`)
	close(putRight)
	c.settle()
	c.as(asha).get("/orders/"+id).is(200, `{"status":"PLACED"}`)
	c.wantProviderError("")
	c.wantDifferences()
}
