package apitest

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

func TestAStatementCoversWholeDaysOfTheCitysTime(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	first := c.bringTo(order.Delivered)
	// The city opened at 17:30 local time, so this is midnight there.
	c.advance(6*3600 + 1800)
	c.bringTo(order.Delivered)
	for range 2 {
		c.as(operator).keyed("k").do("POST /restaurants/blr.dosa/payouts", `{"amount":1700,"reference":"Week 1"}`).is(201, `{"balance":1700}`)
	}
	const path = "/restaurants/blr.dosa/statement"
	c.play(first, []step{
		{dosa, "GET " + path + "?from=2030-01-07&to=2030-1-7", "", 200, `{"currency":"INR","openingBalance":0,"closingBalance":1700,"lines":[
			{"kind":"ending","childId":"{order}-1","sales":2000,"tax":100,"commission":-400,"amount":1700,"balance":1700}]}`},
		{dosa, "GET " + path + "?from=2030-01-08", "", 200, `{"openingBalance":1700,"closingBalance":1700,
			"totals":{"sales":2000,"payouts":-1700,"amount":0},
			"lines":[{"balance":3400},{"kind":"payout","reference":"Week 1"}]}`},
		{dosa, "GET " + path, "", 200, `{"from":"2030-01-01","to":"2030-01-08","lines":[{},{},{}]}`},
		{dosa, "GET " + path + "?from=1900-01-01&to=2029-12-31", "", 200, `{"openingBalance":0,"closingBalance":0,"lines":[]}`},
		{dosa, "GET " + path + "?from=2031-01-01&to=9999-12-31", "", 200, `{"openingBalance":1700,"closingBalance":1700,"lines":[]}`},
		{kiran, "GET /couriers/blr.kiran/statement", "", 200, `{"totals":{"pay":500,"tips":400},"closingBalance":900}`},
		{mart, "GET " + path, "", 404, `{"code":"not_found"}`},
		{meena, "GET /couriers/blr.kiran/statement", "", 404, `{"code":"not_found"}`},
		{support, "GET /orders/{order}/ledger", "", 200, `{"entries":[
			{"kind":"payment","postings":[{"book":"provider","amount":2600},{"book":"customer","owner":"asha","amount":-2600}]},
			{"kind":"ending","childId":"{order}-1"}]}`},
	})
	c.as(dosa).get(path+"?from=07/01/2030").refuses(400, invalid, "from")
	c.as(dosa).get(path+"?from=2030-01-09&to=2030-01-08").refuses(400, invalid, "from")
	c.as(dosa).get(path+"?format=xlsx").refuses(400, invalid, "format")
	c.as(operator).keyed("gone").do("POST /couriers/blr.gone/payouts", `{"amount":1,"reference":"x"}`).refuses(404, "not_found", "id")
}

func TestALongStatementHasEveryLineOnce(t *testing.T) {
	t.Parallel()
	c := start(t)
	const payouts = 450 // more than two reads, all at one instant
	for i := range payouts {
		payout := fmt.Sprintf(`{"amount":1,"reference":"advance %d","advance":true}`, i)
		c.as(operator).keyed(fmt.Sprint(i)).do("POST /couriers/blr.kiran/payouts", payout).is(201, "")
	}
	statement := c.as(kiran).get("/couriers/blr.kiran/statement").is(200, `{"totals":{"payouts":-450},"closingBalance":-450}`)
	if lines := statement.column("lines", "entryId"); len(lines) != payouts {
		t.Errorf("it has %d lines", len(lines))
	}
}

func TestAStatementsTextStaysTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	c := start(t)
	references := [][2]string{
		{"Week 1, \"café\"", "Week 1, \"café\""},
		{"=SUM(A1:A9)", "'=SUM(A1:A9)"},
		{"+1", "'+1"},
		{"-1", "'-1"},
		{"@x", "'@x"},
		{"\t=1", "'\t'=1"},
		{"0012", "'0012"},
		{"a;=1", "a;'=1"},
		{"a\n=1", "a\n'=1"},
	}
	for i, reference := range references {
		payout := fmt.Sprintf(`{"amount":1205,"reference":%q,"advance":true}`, reference[0])
		c.as(operator).keyed(fmt.Sprint(i)).do("POST /couriers/blr.kiran/payouts", payout).is(201, "")
	}
	file := c.as(kiran).get("/couriers/blr.kiran/statement?format=CSV").is(200, "")
	if asked := c.as(kiran).with("Accept", "text/csv").get("/couriers/blr.kiran/statement"); asked.body != file.body {
		t.Errorf("with Accept: %s", asked)
	}
	if got := file.header.Get("Content-Disposition"); got != `attachment; filename="blr.kiran_2030-01-01_2030-01-07.csv"` {
		t.Errorf("the disposition is %s", got)
	}
	rows, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	must(t, err)
	const want = "2030-01-07 17:30:00,1,payout,,INR,0.00,0.00,0.00,0.00,0.00,0.00,-12.05,-12.05,-12.05"
	if got := strings.Join(rows[2][:14], ","); got != want {
		t.Errorf("the first payout is %s, want %s", got, want)
	}
	for i, reference := range references {
		if got := rows[2+i][14]; got != reference[1] {
			t.Errorf("%q is written as %q, want %q", reference[0], got, reference[1])
		}
	}
}
