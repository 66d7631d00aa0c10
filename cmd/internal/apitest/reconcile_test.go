package apitest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/reconcile"
)

func (c *city) reconcile(since time.Time) (*reconcile.Report, error) {
	return reconcile.Run(c.t.Context(), reconcile.Options{Config: c.config, Since: since, Progress: func() {}})
}

func (c *city) wantDifferences(want ...string) *reconcile.Report {
	c.t.Helper()
	report, err := c.reconcile(time.Time{})
	must(c.t, err)
	var got []string
	for _, d := range report.Differences {
		got = append(got, fmt.Sprint(d.OrderID, " ", d.Kind, " ", d.Tiffin, " ", d.Provider))
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the differences are %q, want %q", got, want)
	}
	return report
}

func TestReconcileListsWhatWasDoneBehindTiffinsBack(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	sold, bounced := c.place(dosaCart, visa), c.place(dosaCart, visa)
	c.deliver(sold)
	c.deliver(bounced)
	c.refund(bounced, "k", 500).is(201, "")
	voided, captured := c.place(dosaCart, visa), c.place(dosaCart, visa)
	c.place(dosaCart, declined)
	challenged, _ := c.challenge()
	report := c.wantDifferences()
	if want := (reconcile.Totals{Payments: 6, Captured: 4200, Refunded: 500}); report.Tiffin != want || report.Provider != want || !slices.Equal(report.UnderWay, []string{challenged}) {
		t.Errorf("the report is %+v", report)
	}

	dashboard := func(request, form string) { c.atProvider().do(request, form).is(200, "") }
	intent := func(orderID string) string { return c.books(orderID).text("payments.0.id") }
	hold := func(orderID string) {
		dashboard("POST /v1/payment_intents", "amount=900&currency=inr&payment_method=pm_card_visa&capture_method=manual&confirm=true&metadata[order_id]="+orderID)
	}
	dashboard("POST /v1/refunds", "amount=100&payment_intent="+intent(sold))
	dashboard("POST /sandbox/refunds/"+c.lastRefund(bounced)+"/fail", "")
	dashboard("POST /v1/payment_intents/"+intent(voided)+"/cancel", "")
	dashboard("POST /v1/payment_intents/"+intent(captured)+"/capture", "")
	hold(sold)
	hold("4097") // of this city, which has no such order
	hold("4098") // of another city on the same account
	c.wantDifferences(
		"4097 unknown_to_tiffin 0 900",
		sold+" refunded 0 100", sold+" unknown_to_tiffin 0 900",
		bounced+" refunded 500 0",
		voided+" held 2100 0",
		captured+" held 2100 0", captured+" captured 0 2100",
	)

	// Support has Tiffin look each one up, and so adopt what the provider did.
	for _, id := range []string{sold, bounced, voided, captured} {
		c.as(support).do("POST /orders/"+id+"/payment/check", "").is(202, "")
	}
	c.settle()
	c.wantDifferences("4097 unknown_to_tiffin 0 900", sold+" unknown_to_tiffin 0 900")
}

func TestReconcileFindsPaymentsThatTheProviderLacks(t *testing.T) {
	t.Parallel()
	c, elsewhere := start(t), startEmpty(t)
	id := c.place(dosaCart, visa)
	c.config.Payments.URL = elsewhere.sandboxURL
	c.wantDifferences(id + " missing_at_provider 2100 0")
	if report, err := c.reconcile(opening.Add(time.Second)); err != nil || len(report.Differences) > 0 {
		t.Errorf("since a later time: %+v, %v", report, err)
	}
}

func TestReconcileDoesNotPassWhatItCouldNotRead(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.instead.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })))
	if _, err := c.reconcile(time.Time{}); !strings.Contains(fmt.Sprint(err), "the provider's") {
		t.Errorf("with the provider down: %v", err)
	}
	c.provider.instead.Store(nil)
	c.config.Auth.Secret += "x"
	if _, err := c.reconcile(time.Time{}); !strings.Contains(fmt.Sprint(err), "no node of blr") {
		t.Errorf("with the wrong key: %v", err)
	}
}
