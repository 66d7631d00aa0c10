package apitest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/ops/reconcile"
)

func (c *city) reconcile(since time.Time) (*reconcile.Report, error) {
	config := c.config
	config.Members = slices.Clone(config.Members)
	config.Members[0].URL = c.checkedWayTo(c.nodeURL)
	return reconcile.Run(c.t.Context(), reconcile.Options{Config: config, Since: since, Now: c.now.Clock(), Progress: func() {}})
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
	want := reconcile.Totals{Payments: 6, Captured: 4200, Refunded: 500}
	if report.Tiffin != want || report.Provider != want || !slices.Equal(report.UnderWay, []string{challenged}) {
		t.Errorf("the report is %+v", report)
	}

	dashboard := func(request, form string) { c.atProvider().do(request, form).is(200, "") }
	intent := func(orderID string) string { return c.books(orderID).text("payments.0.id") }
	hold := func(orderID string) {
		const form = "amount=900&currency=inr&payment_method=pm_card_visa&capture_method=manual&confirm=true"
		dashboard("POST /v1/payment_intents", form+"&metadata[order_id]="+orderID)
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

func TestReconcileListsAChargebackUntilItIsRecordedRightly(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	id := c.place(dosaCart, visa)
	dispute := func(form string) reply {
		return c.atProvider().do("POST /sandbox/disputes", "payment_intent="+c.books(id).text("payments.0.id")+form)
	}
	record := func(amount string) {
		c.as(support).keyed(amount).do("POST /orders/"+id+"/chargebacks", `{"amount":`+amount+`}`).is(201, "")
	}
	dispute("").is(400, `{"error":{"code":"payment_intent_unexpected_state"}}`)
	c.deliver(id)
	dispute("&amount=2101").is(400, `{"error":{"code":"amount_too_large"}}`)
	c.atProvider().do("POST /sandbox/disputes/dp_0/win", "").is(404, "")

	disputeID := dispute("").is(200, "").text("id")
	c.wantDifferences(id + " charged_back 0 2100")
	record("210")
	c.wantDifferences(id + " charged_back 210 2100")
	record("1890")
	c.wantDifferences()
	c.atProvider().do("POST /sandbox/disputes/"+disputeID+"/win", "").is(200, `{"status":"won"}`)
	c.wantDifferences(id + " charged_back 2100 0")
	record("-2100")
	c.wantDifferences()
}

func TestReconcileListsACallThatStaysOpen(t *testing.T) {
	t.Parallel()
	c := start(t)
	capturing, voiding := c.place(dosaCart, visa), c.place(dosaCart, visa)
	c.atProvider().do("POST /v1/payment_intents/"+c.books(capturing).text("payments.0.id")+"/capture", "amount_to_capture=900").is(200, "")
	c.provider.writesOff.Store(true)
	c.as(dosa).do("POST /orders/"+capturing+"/accept", "").is(200, "")
	c.as(asha).do("POST /orders/"+voiding+"/cancel", "").is(200, "")

	// The city's clock cannot be stepped while a call is open, so only the reconciler's moves.
	c.now = c.now.Plus(600)
	if report := c.wantDifferences(); !slices.Equal(report.UnderWay, []string{capturing, voiding}) {
		t.Errorf("after ten minutes, the report is %+v", report)
	}
	c.now = c.now.Plus(1)
	report := c.wantDifferences(capturing+" stuck 2100 0", capturing+" held 2100 0", capturing+" captured 0 900", voiding+" stuck 0 0")
	if len(report.UnderWay) > 0 {
		t.Errorf("after that, the report is %+v", report)
	}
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
