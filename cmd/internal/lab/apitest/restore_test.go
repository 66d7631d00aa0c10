package apitest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cell/repair"
	"tiffin/cmd/internal/ops/books"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

func (c *city) backUp() string { return c.as(operator).get("/cities/blr/backup").is(200, "").body }

// restore starts another city from a backup, with the same provider and key for tokens.
func (c *city) restore(backup string) *city {
	restored := startEmpty(c.t, func(config *configs.Node) {
		config.Auth.Secret = c.secret
		config.Payments.URL = c.sandboxURL
		_, err := repair.Restore(c.t.Context(), *config, strings.NewReader(backup), func(string, int64, int64) {})
		must(c.t, err)
	})
	restored.secret = c.secret
	return restored
}

func (c *city) adopt(lostCharges string) (*reconcile.Report, error) {
	config := c.config
	config.Members = slices.Clone(config.Members)
	config.Members[0].URL = c.checkedWayTo(c.nodeURL)
	return reconcile.Adopt(c.t.Context(), reconcile.Options{Config: config, Now: c.now.Clock(), Progress: func() {}}, lostCharges)
}

func TestMoneyKeptForLostOrdersIsBookedOnce(t *testing.T) {
	t.Parallel()
	lost := start(t)
	backup := lost.backUp()
	delivered := lost.place(dosaCart, visa)
	lost.deliver(delivered)
	lost.place(dosaCart, visa)
	lost.place(dosaCart, declined)

	c := lost.restore(backup)
	c.orderDosas(asha, "early").refuses(503, "unavailable", "city")
	if report, err := c.adopt(""); err == nil || len(report.Lost) != 1 || !report.PaymentsPaused {
		t.Fatalf("with no decision, the report is %+v, %v", report, err)
	}
	wantKept := func(kept int64) {
		t.Helper()
		_, err := c.adopt(reconcile.KeepLost)
		must(t, err)
		report := c.wantDifferences()
		if report.Tiffin != report.Provider || len(report.Lost) > 0 || report.LostKept != kept || report.PaymentsPaused {
			t.Errorf("the report is %+v", report)
		}
		c.as(operator).get("/cities/blr/ledger").is(200, fmt.Sprintf(`{"balances":{"provider":%d,"platform":%d}}`, kept, -kept))
		c.as(operator).get(salesPath).is(200, fmt.Sprintf(`{"totals":{"charged":%d,"kept":%[1]d,"unattributed":%[1]d,"refunds":0}}`, kept))
	}
	wantKept(2100)
	wantKept(2100)

	intent := lost.books(delivered).text("payments.0.id")
	lost.atProvider().do("POST /v1/refunds", "amount=100&payment_intent="+intent).is(200, "")
	c.wantDifferences(delivered + " refunded 0 100")
	wantKept(2000)

	const lostPayments = "/cities/blr/recovery/lost-payments"
	c.as(operator).get(lostPayments+"?limit=1").is(200, `{"payments":[{"orderId":"`+delivered+`","captured":2100,"refunded":100}]}`)
	book := func(orderID string, refunded int) reply {
		body := fmt.Sprintf(`{"orderId":%q,"intentId":"pi_1","captured":5,"refunded":%d}`, orderID, refunded)
		return c.as(operator).do("POST "+lostPayments, body)
	}
	book("x", 0).refuses(400, "invalid_request", "orderId")
	book(delivered, 6).refuses(400, "invalid_request", "refunded")
	book(c.orderDosas(asha, "late").is(201, "").text("orderId"), 0).refuses(409, "wrong_state", "orderId")
}

func TestLostMoneyStaysOnTheReportIfPaymentsAreResumedByHand(t *testing.T) {
	t.Parallel()
	lost := start(t)
	backup := lost.backUp()
	id := lost.place(dosaCart, visa)
	lost.deliver(id)

	c := lost.restore(backup)
	c.as(operator).do("POST /cities/blr/recovery/resume-payments", `{"lastOrderId":"`+id+`"}`).is(200, "")
	if report, err := c.reconcile(time.Time{}); err != nil || len(report.Lost) != 1 {
		t.Errorf("the report is %+v, %v", report, err)
	}
	if report, err := c.adopt(reconcile.RefundLost); err != nil || len(report.Lost) > 0 || report.Tiffin != report.Provider {
		t.Errorf("after refunding, the report is %+v, %v", report, err)
	}
}

func TestALostOrdersRefundThatFailsIsNotKeptUnasked(t *testing.T) {
	t.Parallel()
	lost := start(t)
	backup := lost.backUp()
	id := lost.place(dosaCart, visa)
	lost.deliver(id)
	c := lost.restore(backup)
	_, err := c.adopt(reconcile.RefundLost)
	must(t, err)

	lost.atProvider().do("POST /sandbox/refunds/"+lost.lastRefund(id)+"/fail", "").is(200, "")
	if report, err := c.adopt(""); err != nil || len(report.Lost) != 1 || report.Lost[0].Charged != 2100 || report.LostKept != 0 {
		t.Errorf("with no decision, the report is %+v, %v", report, err)
	}
	if report, err := c.adopt(reconcile.RefundLost); err != nil || len(report.Lost) > 0 || report.Tiffin != report.Provider {
		t.Errorf("after refunding again, the report is %+v, %v", report, err)
	}
	lost.books(id).is(200, `{"payments":[{"captured":2100,"refunded":2100}]}`)
}

func TestPaymentsStayPausedWhileMostMembersAreSilent(t *testing.T) {
	t.Parallel()
	old := start(t)
	c := old.restore(old.backUp())
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	options := reconcile.Options{Config: c.config, StartTimeout: time.Nanosecond, Progress: func() {}}
	options.Config.Members = []configs.Member{{ID: "blr-1", URL: c.nodeURL}, {ID: "blr-2", URL: gone.URL}, {ID: "blr-3", URL: gone.URL}}
	if _, err := reconcile.Adopt(t.Context(), options, ""); !strings.Contains(fmt.Sprint(err), "blr-2 and blr-3 have not joined") {
		t.Errorf("got %v", err)
	}
	c.as(operator).get("/cities/blr/recovery").is(200, `{"paymentsPaused":true}`)

	options.OthersAreStopped = true
	if report, err := reconcile.Adopt(t.Context(), options, ""); err != nil || !report.Resumed {
		t.Errorf("with the operator's word, the report is %+v, %v", report, err)
	}
}

func TestPaymentsStayPausedWhileTheOldCellRuns(t *testing.T) {
	t.Parallel()
	old := start(t)
	c := old.restore(old.backUp())
	config := c.config
	config.Members = []configs.Member{{ID: "blr-1", URL: c.nodeURL}, {ID: "blr-2", URL: old.nodeURL}}
	_, err := reconcile.Adopt(t.Context(), reconcile.Options{Config: config, Progress: func() {}}, "")
	if !strings.Contains(fmt.Sprint(err), "blr-2 and blr-1 are running as two different cells") {
		t.Errorf("got %v", err)
	}
	c.as(operator).get("/cities/blr/recovery").is(200, `{"paymentsPaused":true}`)
}

func TestARunThatARestoreForgotIsNotPaidTwice(t *testing.T) {
	t.Parallel()
	const run = "POST /cities/blr/payout-runs"
	lost := start(t)
	lost.deliver(lost.place(dosaCart, visa))
	backup := lost.backUp()
	runID := lost.as(operator).keyed("first").do(run, `{}`).is(201, "").text("runId")
	paid, err := books.FetchCSV(lost.operatorClient(), "blr", "payout-runs/"+runID, nil)
	must(t, err)
	rows := bytes.Count(paid, []byte("\n")) - 1

	c := lost.restore(backup)
	_, err = c.adopt("")
	must(t, err)
	c.as(operator).keyed("second").do(run, `{}`).refuses(409, "wrong_state", "afterRestore")
	if _, err := books.RecordRun(c.operatorClient(), "blr", strings.NewReader("id,amount\n")); err == nil {
		t.Error("a file that is no run's was taken")
	}
	for _, want := range []books.Recorded{{Added: rows}, {Known: rows}} {
		recorded, err := books.RecordRun(c.operatorClient(), "blr", bytes.NewReader(paid))
		if err != nil || *recorded != want || rows == 0 {
			t.Fatalf("got %+v, %v, want %+v", recorded, err, want)
		}
	}
	c.as(operator).keyed("second").do(run, `{"afterRestore":true}`).is(201, `{"total":0}`)
}

func (c *city) operatorClient() *client.Caller {
	node := client.New(c.nodeURL, c.config.Auth.Secret)
	c.t.Cleanup(node.Close)
	return node.As(order.Operator, "olu")
}

func TestSupportDeliversARestoredChildThatHasNoCourier(t *testing.T) {
	t.Parallel()
	lost := start(t)
	id := lost.place(dosaCart, visa)
	backup := lost.backUp()
	lost.deliver(id)

	c := lost.restore(backup)
	_, err := c.adopt("")
	must(t, err)
	force := "POST /orders/" + id + "/force"
	c.as(support).do(force, `{"state":"DELIVERED","reason":"it came","courierId":"blr.nobody"}`).refuses(404, "not_found", "courierId")
	c.as(support).do(force, `{"state":"DELIVERED","reason":"it came"}`).is(200, `{"state":"DELIVERED"}`)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"DELIVERED","payment":{"captured":2100,"refunded":0}}`)
	c.as(support).get("/support/orders?flag=restored&city=blr").is(200, `{"orders":[]}`)
	c.wantDifferences()
}
