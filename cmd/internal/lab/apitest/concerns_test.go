package apitest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
)

// hostCodes depend on the machine that runs the tests.
var hostCodes = []string{"disk_low", "disk_almost_full"}

// wantConcerns checks what needs attention, and that the metrics say the same. It returns the details.
func (c *city) wantConcerns(want ...string) (details string) {
	c.t.Helper()
	cell := c.as(operator).atNode().get("/cities/blr/cell").is(200, "")
	listed := cell.column("needsAttention", "code")
	details = strings.Join(cell.column("needsAttention", "detail"), "\n")
	ofCity := slices.DeleteFunc(slices.Clone(listed), func(code string) bool { return slices.Contains(hostCodes, code) })
	if !slices.Equal(ofCity, want) {
		c.t.Fatalf("%q need attention, want %q:\n%s", ofCity, want, details)
	}
	listed = append(listed, cell.column("beforeGoingLive", "code")...)
	var measured []string
	metrics := c.as(anyone).atNode().get("/metrics").is(200, "").body
	for _, series := range regexp.MustCompile(`(?m)^tiffin_concern\{.*code="(\w+)".*\} [1-9]`).FindAllStringSubmatch(metrics, -1) {
		measured = append(measured, series[1])
	}
	if !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(measured))) {
		c.t.Errorf("the API lists %q, and the metrics %q", listed, measured)
	}
	return details
}

func TestANewCityIsToldWhatItLacksForGoingLive(t *testing.T) {
	t.Parallel()
	c := startEmpty(t, func(config *configs.Node) { config.Payments.WebhookSecret = "" })
	wantLacks := func(want ...string) {
		t.Helper()
		c.wantConcerns()
		if got := c.as(operator).get("/cities/blr/cell").column("beforeGoingLive", "code"); !slices.Equal(got, want) {
			t.Errorf("it lacks %q, want %q", got, want)
		}
	}
	ofConfigs := []string{"test_payments", "no_webhook_secret", "no_publishable_key", "no_backup", "testing_settings"}
	wantLacks(append([]string{"no_fees", "no_courier_pay"}, ofConfigs...)...)
	c.as(operator).do("PATCH /cities/blr/rules", `{"commissionBasisPoints":2000,"courierPayPerKm":800}`).is(200, "")
	wantLacks(ofConfigs...)

	ofRouter := c.as(operator).get("/metrics").is(200, "").body
	if !strings.Contains(ofRouter, `tiffin_router_concern{city="blr",code="no_publishable_key"} 1`) {
		t.Errorf("the router's metrics lack the key: %s", ofRouter)
	}
	alerts, err := os.ReadFile("../../../../configs/prometheus/alerts.yml")
	must(t, err)
	shown := ofRouter + c.as(anyone).atNode().get("/metrics").body
	for _, name := range regexp.MustCompile(`tiffin_\w+`).FindAllString(string(alerts), -1) {
		if !regexp.MustCompile(`(?m)^` + name + `[{ ]`).MatchString(shown) {
			t.Errorf("an alert reads %s, which neither a node nor a router has", name)
		}
	}
}

func TestAnOrderNeedsAttentionWhileItIsStuckOrFlagged(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.as(mart).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.advance(60)
	c.wantConcerns()

	c.advance(120)
	if details := c.wantConcerns("kitchens_late", "orders_flagged"); !strings.Contains(details, "late: 1, the oldest being "+id) {
		t.Errorf("the two late children are not shown as one order: %s", details)
	}
	c.as(support).do("POST /orders/"+id+"-2/cancel", "").is(200, "")
	c.as(dosa).do("POST /orders/"+id+"/ready", "").is(200, "")
	c.as(support).do("POST /orders/"+id+"/clear-flag", "").is(200, "")
	c.settle()
	c.wantConcerns()

	c.advance(700)
	c.wantConcerns("orders_without_courier", "orders_flagged")
	c.as(support).do("POST /orders/"+id+"/clear-flag", "").is(200, "")
	c.wantConcerns("orders_without_courier")

	c.as(kiran).do("POST /orders/"+c.assign(kiran)+"/collect", "").is(200, "")
	c.wantConcerns()
	c.advance(3600)
	c.wantConcerns("deliveries_late")
	c.as(support).do("POST /orders/"+id+"-1/force", `{"state":"DELIVERED","reason":"rang the customer"}`).is(200, "")
	c.settle()
	c.wantConcerns()
}

func TestAnUnansweredCallNeedsAttention(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }))
	t.Cleanup(silent.Close)
	// A step of the clock waits for every call, so the node is started again at a later time instead.
	dataDir := t.TempDir()
	after := func(elapsed time.Duration) func(*configs.Node) {
		return func(config *configs.Node) {
			config.DataDir = dataDir
			config.Payments.URL = silent.URL
			config.Testing.VirtualClock = opening.Add(elapsed)
		}
	}
	t.Run("at first", func(t *testing.T) {
		c := start(t, after(0))
		c.as(asha).keyed("k").do("POST /orders", checkout(c.quote(dosaCart), visa)).is(201, "")
		c.wantConcerns()
	})
	startEmpty(t, after(61*time.Second)).wantConcerns("provider_calls_stuck")
}

func TestARefundNeedsAttentionAfterTwoWeeksOnItsWay(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	c.refund(c.sell("pm_sandbox_refund_pending"), "k", 500).is(201, "")
	c.advance(13 * 24 * 60 * 60)
	c.wantConcerns()
	c.advance(2 * 24 * 60 * 60)
	c.wantConcerns("refunds_slow")
}

func TestARefundThatIsDueNeedsAttentionUntilItIsRepaid(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.sell(visa)
	c.refund(id, "k", 500).is(201, "")
	c.settle()
	c.atProvider().do("POST /sandbox/refunds/"+c.lastRefund(id)+"/fail", "").is(200, "")
	c.awaitWebhook()
	if details := c.wantConcerns("refunds_due"); !strings.Contains(details, "₹5.00") {
		t.Errorf("the amount is not in %q", details)
	}
	c.as(support).keyed("r").do("POST /orders/"+id+"/repayments", `{"reason":"by bank transfer"}`).is(201, "")
	c.wantConcerns()
}

func TestAPauseAndTheCitysOwnWebhookNeedAttention(t *testing.T) {
	c, e := startWithWebhook(t)
	c.place(dosaCart, declined)
	e.next("").respondWith(410)
	c.as(operator).awaitReply("/cities/blr/webhooks/crm", `{"disabled":true}`)
	c.as(operator).do("PUT /cities/blr/pause", fmt.Sprintf(`{"paused":true,"until":%q}`, c.now.Plus(60))).is(200, "")
	c.wantConcerns("city_paused")
	c.advance(301)
	if details := c.wantConcerns("consumer_behind"); !strings.Contains(details, "webhooks/crm is 5m1s behind") {
		t.Errorf("the consumer is not in %q", details)
	}
}
