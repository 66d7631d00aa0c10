package apitest

import (
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/books"
	"tiffin/cmd/internal/ops/client"
	"tiffin/raftfsm/order"
)

const salesPath = "/cities/blr/sales"

func TestSalesAreAddedUpByTheCitysOwnDays(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	first := c.bringTo(order.Delivered)
	// The city opened at 17:30 local time, so this is midnight there.
	c.advance(6*3600 + 1800)
	c.refund(first, "k", 500).is(201, "")
	c.as(asha).do("POST /orders/"+c.bringTo(order.Cooking)+"/cancel", "").is(200, "")
	c.as(asha).do("POST /orders/"+c.bringTo(order.PendingAccept)+"/cancel", "").is(200, "")
	c.as(operator).keyed("a").do("POST /couriers/blr.kiran/adjustments", `{"amount":70,"reason":"rain"}`).is(201, "")
	c.as(operator).keyed("p").do("POST /restaurants/blr.dosa/payouts", `{"amount":1700,"reference":"Week 1"}`).is(201, "")
	c.settle()

	const report = `{"currency":"INR","days":[
		{"day":"2030-01-06","orders":0,"gross":0,"kept":0},
		{"day":"2030-01-07","orders":1,"gross":2000,"discounts":0,"tax":100,"fees":300,"tips":200,"refunds":0,"charged":2600,
			"commission":400,"restaurants":1700,"pay":250,"adjustments":0,"kept":450},
		{"day":"2030-01-08","orders":1,"gross":2000,"tax":100,"fees":0,"tips":0,"refunds":1550,"charged":550,
			"commission":400,"restaurants":1700,"pay":0,"adjustments":70,"kept":-1220}],
		"totals":{"orders":2,"charged":3150,"kept":-770}}`
	c.as(operator).get(salesPath+"?from=2030-01-06").is(200, report)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"platform":770,"provider":3150}}`)

	file := c.as(operator).get(salesPath+"?from=2030-01-08&format=csv").is(200, "").body
	const row = "\r\n2030-01-08,INR,1,20.00,0.00,1.00,0.00,0.00,0.00,15.50,5.50,4.00,17.00,0.00,0.70,-12.20,0.00,0.00,0.00\r\n"
	if !strings.HasSuffix(file, "kept,losses,taxRefunded,unattributed"+row) {
		t.Errorf("the file is %q", file)
	}

	c.advance(60) // for the last notifications
	c.advance(24 * 60 * 60)
	c.archiveToFile(archive.Options{Before: c.now.Clock().Add(24 * time.Hour)})
	c.as(support).get("/orders/"+first).is(404, "")
	c.as(operator).get(salesPath+"?from=2030-01-06&to=2030-01-08").is(200, report)
}

func TestAChargeForCancellingIsNoSale(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"cancelRefundPercent": map[string]any{"ACCEPTED": 90}}))
	c.as(asha).do("POST /orders/"+c.bringTo(order.Accepted)+"/cancel", "").is(200, "")
	c.as(operator).get(salesPath).is(200, `{"totals":{"orders":0,"gross":0,"cancellationCharges":210,"refunds":0,"kept":210}}`)
}

func TestABadQueryOfSalesIsRefused(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(operator).get(salesPath+"?form=2030-01-01").refuses(400, invalid, "form")
	c.as(operator).get(salesPath+"?from=yesterday").refuses(400, invalid, "from")
	c.as(operator).get(salesPath+"?from=2030-01-09&to=2030-01-08").refuses(400, invalid, "from")
	c.as(operator).get(salesPath+"?from=2020-01-01").refuses(413, "too_large", "from, to")
	c.as(operator).get(salesPath+"?from=1900-01-01&to=1900-01-02").is(200, `{"days":[{"orders":0},{"orders":0}]}`)
}

func TestSalesArePrintedWithAColumnForEachFigureThatIsNotZero(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.bringTo(order.Delivered)
	router := client.New(c.checkedWayTo(c.routerURL), c.secret)
	defer router.Close()
	sales, err := books.FetchSales(router.Bearing(c.token(operator)), "blr", books.Days{From: "2030-01-07"})
	must(t, err)
	var printed strings.Builder
	must(t, sales.Print(&printed))
	const want = "day orders gross tax fees tips charged commission restaurants pay kept " +
		"2030-01-07 1 ₹20.00 ₹1.00 ₹3.00 ₹2.00 ₹26.00 ₹4.00 ₹17.00 ₹2.50 ₹4.50 " +
		"total 1 ₹20.00 ₹1.00 ₹3.00 ₹2.00 ₹26.00 ₹4.00 ₹17.00 ₹2.50 ₹4.50"
	if got := strings.Join(strings.Fields(printed.String()), " "); got != want {
		t.Errorf("got %s", got)
	}
}
