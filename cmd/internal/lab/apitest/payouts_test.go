package apitest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	runs          = "/cities/blr/payout-runs"
	dosaAccount   = "/restaurants/blr.dosa/bank-account"
	kiranAccount  = "/couriers/blr.kiran/bank-account"
	adjustDosa    = "POST /restaurants/blr.dosa/adjustments"
	adjustKiran   = "POST /couriers/blr.kiran/adjustments"
	bankFileStart = "id,kind,name,account,bankCode,amount,currency,reference\r\n"
)

// record sends an operator's request under a new key.
func (c *city) record(request, body string) reply {
	c.t.Helper()
	return c.as(operator).keyed(rand.Text()).do(request, body)
}

func (r reply) isFile(want string) {
	r.t.Helper()
	if r.status != 200 || r.body != want {
		r.t.Errorf("%s: got %d %q, want %q", r.request, r.status, r.body, want)
	}
}

func TestBalancesListEverybodyOnceAndAgreeWithTheLedger(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.bringTo(order.Delivered)
	c.record("PUT /couriers/blr.dosa", `{"name":"=1+1"}`).is(200, "")
	c.record("POST /couriers/blr.dosa/adjustments", `{"amount":-5,"reason":"bag"}`).is(201, "")
	const path = "/cities/blr/balances"
	c.play("", []step{
		{operator, "GET " + path + "?limit=2", "", 200, `{"currency":"INR","nextCursor":"restaurant:blr.mart","balances":[
			{"id":"blr.dosa","kind":"restaurant","name":"Dosa Corner","amount":1700},{"id":"blr.mart","amount":0}]}`},
		{operator, "GET " + path + "?limit=2&cursor=restaurant:blr.mart", "", 200, `{"nextCursor":"courier:blr.kiran","balances":[
			{"id":"blr.dosa","kind":"courier","amount":-5},{"id":"blr.kiran","amount":450}]}`},
		{operator, "GET " + path + "?limit=1&cursor=courier:blr.kiran", "", 200, `{"nextCursor":null,"balances":[{"id":"blr.meena"}]}`},
		{operator, "GET /cities/blr/ledger", "", 200, `{"balances":{"restaurant":-1600,"tax":-100,"courier":-445}}`},
	})
	c.as(operator).with("Accept", "text/csv").get(path).isFile("\uFEFFid,kind,name,amount,currency\r\n" +
		"blr.dosa,restaurant,Dosa Corner,17.00,INR\r\nblr.mart,restaurant,Mart,0.00,INR\r\n" +
		"blr.dosa,courier,'=1+1,-0.05,INR\r\nblr.kiran,courier,Kiran,4.50,INR\r\nblr.meena,courier,Meena,0.00,INR\r\n")
	for query, field := range map[string]string{"cursor=blr.dosa": "cursor", "kind=courier": "kind", "format=csv&limit=1": "limit"} {
		c.as(operator).get(path+"?"+query).refuses(400, invalid, field)
	}
}

func TestARunPaysEveryPositiveBalanceAndItsFileStaysAsItWas(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.bringTo(order.Delivered)
	c.record("POST /couriers/blr.meena/adjustments", `{"amount":-5,"reason":"bag"}`).is(201, "")
	c.record("PUT "+dosaAccount, `{"holder":"7 Hills, Ltd","account":"0012 34","bankCode":"ABCD0001"}`).is(200, "")
	weekly := c.as(operator).keyed("week 1")
	const paid = `{"total":2150,"count":2,"withoutAccount":1,"startedBy":"operator:olu"}`
	id := weekly.do("POST "+runs, `{}`).is(201, paid).text("runId")
	file := bankFileStart + `blr.dosa,restaurant,"7 Hills, Ltd",0012 34,ABCD0001,17.00,INR,P1-` + id + "-1\r\n" +
		"blr.kiran,courier,Kiran,,,4.50,INR,P1-" + id + "-2\r\n"
	c.as(operator).get(runs + "/" + id + "?format=csv").isFile(file)

	c.record("PUT "+dosaAccount, `{"holder":"New Owner","account":"99"}`).is(200, "")
	c.record("PUT "+kiranAccount, `{"holder":"@Kiran","account":"kiran@bank"}`).is(200, "")
	c.record("PUT /couriers/blr.kiran", `{"name":"Kiran Rao"}`).is(200, "")
	c.record(adjustKiran, `{"amount":30,"reason":"rain"}`).is(201, "")
	weekly.do("POST "+runs, `{}`).is(201, plus(paid, `"runId":"`+id+`"`))
	c.as(operator).get(runs + "/" + id + "?format=csv").isFile(file)

	next := c.record("POST "+runs, `{}`).is(201, `{"total":30,"withoutAccount":0}`).text("runId")
	c.as(operator).get(runs + "/" + next + "?format=csv").
		isFile(bankFileStart + "blr.kiran,courier,'@Kiran,kiran@bank,,0.30,INR,P1-" + next + "-1\r\n")
	c.play("", []step{
		{operator, "GET " + runs + "/" + id + "?limit=1", "", 200, `{"nextCursor":"1","payouts":[{"id":"blr.dosa","amount":1700}]}`},
		{operator, "GET " + runs + "/" + id + "?cursor=1", "", 200, `{"nextCursor":null,"payouts":[{"id":"blr.kiran","amount":450}]}`},
		{operator, "GET " + runs + "/" + id + "?cursor=18446744073709551615", "", 200, `{"nextCursor":null,"payouts":[]}`},
		{operator, "GET " + runs + "?limit=1", "", 200, `{"runs":[{"runId":"` + next + `"}],"nextCursor":"` + id + `"}`},
		{operator, "GET " + runs + "?cursor=" + id, "", 200, `{"runs":[` + paid + `],"nextCursor":null}`},
		{operator, "GET /cities/blr/ledger", "", 200, `{"balances":{"restaurant":0,"tax":0,"courier":5,"bank":-2180}}`},
		{dosa, "GET /restaurants/blr.dosa/statement", "", 200, `{"closingBalance":0,"lines":[{},{"reference":"P1-` + id + `-1"}]}`},
	})
	c.as(operator).get(runs+"/7").refuses(404, "not_found", "runId")
	c.as(operator).get(runs+"?cursor=7").refuses(400, invalid, "cursor")
	c.as(operator).get(runs+"/"+id+"?fromat=csv").refuses(400, invalid, "fromat")

	// The bank's confirmation is not a second payout, and a transfer that it sends back is owed again.
	const payKiran = "POST /couriers/blr.kiran/payouts"
	c.record(payKiran, `{"amount":450,"reference":"P1-`+id+`-2"}`).refuses(409, "duplicate_reference", "reference")
	c.record(payKiran, `{"amount":-450,"reference":"P1-`+id+`-2"}`).is(201, `{"balance":450}`)
	c.record(payKiran, `{"amount":451,"reference":"cheque"}`).refuses(422, "exceeds_balance", "amount")
	c.record(payKiran, `{"amount":451,"reference":"cheque","advance":true}`).is(201, `{"balance":-1}`)
}

func TestTwoRunsAtOncePayNobodyTwice(t *testing.T) {
	t.Parallel()
	c := start(t)
	const couriers = 600
	router := c.addOwedCouriers(couriers)
	var both [2]api.PayoutRun
	var running sync.WaitGroup
	for i := range both {
		running.Go(func() {
			if err := router.Do("POST", runs, fmt.Sprint(i), struct{}{}, &both[i]); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if both[0].Total+both[1].Total != couriers*100 || both[0].RunID == both[1].RunID {
		t.Fatalf("the runs are %+v", both)
	}
	rows := func(path string) int {
		return strings.Count(c.as(operator).get(path+"?format=csv").is(200, "").body, "\n") - 1
	}
	if got := rows(runs+"/"+both[0].RunID) + rows(runs+"/"+both[1].RunID); got != couriers {
		t.Errorf("the bank's files have %d rows", got)
	}
	if got := rows("/cities/blr/balances"); got != couriers+4 {
		t.Errorf("the file of balances has %d rows", got)
	}
}

// addOwedCouriers adds couriers who are each owed 100, and returns an operator's client of the router.
func (c *city) addOwedCouriers(count int) *client.Caller {
	direct := client.Over(func(request *fasthttp.Request, response *fasthttp.Response) error {
		var ctx fasthttp.RequestCtx
		ctx.Init(request, nil, nil)
		c.handler(&ctx)
		ctx.Response.CopyTo(response)
		return nil
	}, c.secret).As(order.Operator, operator.ID)
	const workers = 200
	var adding sync.WaitGroup
	for worker := range workers {
		adding.Go(func() {
			for number := worker; number < count; number += workers {
				path := fmt.Sprint("/couriers/blr.rider-", number)
				err := direct.Do("PUT", path, "", []byte(`{"name":"Rider"}`), nil)
				if err == nil {
					err = direct.Do("POST", path+"/adjustments", path, api.AdjustmentBody{Amount: 100, Reason: "bonus"}, nil)
				}
				if err != nil {
					c.t.Error(err)
					return
				}
			}
		})
	}
	adding.Wait()
	router := client.New(c.routerURL, c.secret)
	c.t.Cleanup(router.Close)
	return router.As(order.Operator, operator.ID)
}

func TestBankAccountsAreForOperatorsAloneAndCanBeErased(t *testing.T) {
	t.Parallel()
	c := start(t)
	const account = `{"holder":"Kiran Rao","account":"IN55 0001"}`
	c.play("", []step{
		{operator, "GET " + kiranAccount, "", 404, ""},
		{operator, "PUT " + kiranAccount, account, 200, account},
		{operator, "PUT " + dosaAccount, account, 200, account},
		{operator, "GET " + kiranAccount, "", 200, account},
		{operator, "GET " + dosaAccount, "", 200, account},
		{kiran, "GET " + kiranAccount, "", 403, ""},
		{support, "GET " + kiranAccount, "", 403, ""},
		{dosa, "PUT " + dosaAccount, account, 403, ""},
		{operator, "PUT /couriers/blr.gone/bank-account", account, 404, ""},
		{operator, "DELETE " + dosaAccount, "", 204, ""},
		{operator, "GET " + dosaAccount, "", 404, ""},
	})
	c.record("PUT "+kiranAccount, `{"account":"1"}`).refuses(400, invalid, "holder")
	c.record("PUT "+kiranAccount, `{"holder":"K","account":"=1"}`).refuses(400, invalid, "account")
	c.record("PUT "+kiranAccount, `{"holder":"K","account":"1","bankCode":"a,b"}`).refuses(400, invalid, "bankCode")

	c.record(adjustKiran, `{"amount":30,"reason":"rain"}`).is(201, "")
	run := "GET " + runs + "/" + c.record("POST "+runs, `{}`).is(201, "").text("runId")
	const erase = "POST /cities/blr/erasures"
	c.play("", []step{
		{operator, "DELETE " + kiranAccount, "", 204, ""},
		{operator, erase, `{"customerId":"blr.kiran","evenIfUnknown":true}`, 200, ""},
		{operator, run, "", 200, `{"payouts":[{"bankAccount":` + account + `}]}`},
		{operator, "PUT " + kiranAccount, `{"holder":"Kiran Rao","account":"2"}`, 200, ""},
		{operator, erase, `{"courierId":"blr.kiran"}`, 200, `{"bankAccounts":2}`},
		{operator, "GET " + kiranAccount, "", 404, ""},
		// A later account does not take the place of the erased one.
		{operator, "PUT " + kiranAccount, `{"holder":"Kiran Rao","account":"3"}`, 200, ""},
		{operator, run, "", 200, `{"payouts":[{"amount":30,"bankAccount":"<absent>"}]}`},
		{operator, erase, `{"restaurantId":"blr.dosa"}`, 200, `{"bankAccounts":1}`},
	})
	c.record(erase, `{"courierId":"blr.gone"}`).refuses(404, "not_found", "courierId")
	c.record(erase, `{"courierId":"blr.kiran","customerId":"asha"}`).refuses(400, invalid, "courierId")
}

func TestAnAdjustmentShowsWithItsReason(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	id := c.bringTo(order.Delivered)
	for range 2 {
		c.as(operator).keyed("k").do(adjustDosa, `{"amount":-250,"reason":"=spilt, twice","orderId":"`+id+`"}`).
			is(201, `{"entryId":"3","amount":-250,"balance":1450}`)
	}
	c.record(adjustKiran, `{"amount":50,"reason":"rain"}`).is(201, `{"entryId":"4","balance":500}`)
	c.play(id, []step{
		{dosa, "GET /restaurants/blr.dosa/statement", "", 200, `{"totals":{"adjustments":-250,"payouts":0},"closingBalance":1450,
			"lines":[{},{"entryId":"3","kind":"adjustment","orderId":"{order}","reason":"=spilt, twice","amount":-250}]}`},
		{kiran, "GET /couriers/blr.kiran/statement", "", 200, `{"lines":[{},{"reason":"rain","orderId":"<absent>"}]}`},
		{support, "GET /orders/{order}/ledger", "", 200, `{"entries":[{},{},{"kind":"adjustment","reason":"=spilt, twice"}]}`},
	})
	file := c.as(dosa).get("/restaurants/blr.dosa/statement?format=csv").is(200, "").body
	if want := ",-2.50,14.50,,-2.50,0.00,0.00,'" + id + `,"'=spilt, twice"` + "\r\n"; !strings.HasSuffix(file, want) {
		t.Errorf("the file is %q, and should end in %q", file, want)
	}
	c.record(adjustDosa, `{"reason":"x"}`).refuses(400, invalid, "amount")
	c.record(adjustDosa, `{"amount":999999999999999,"reason":"x"}`).refuses(400, invalid, "amount")
	c.record(adjustDosa, `{"amount":1,"reason":" "}`).refuses(400, invalid, "reason")
	c.record(adjustDosa, `{"amount":1,"reason":"x","orderId":"abc"}`).refuses(404, "not_found", "orderId")
	c.record("POST /restaurants/blr.mart/adjustments", `{"amount":1,"reason":"x","orderId":"`+id+`"}`).refuses(404, "not_found", "orderId")
	c.record("POST /couriers/blr.gone/adjustments", `{"amount":1,"reason":"x"}`).refuses(404, "not_found", "id")
}

// BenchmarkPayoutRun times a run over 100,000 payees and the two files, through a router and a node of one.
func BenchmarkPayoutRun(b *testing.B) {
	const couriers = 100_000
	for range b.N {
		b.StopTimer()
		router := start(b).addOwedCouriers(couriers)
		var run api.PayoutRun
		b.StartTimer()
		must(b, router.Do("POST", runs, "week", struct{}{}, &run))
		b.StopTimer()
		if run.Count != couriers {
			b.Fatalf("the run is %+v", run)
		}
		for unit, path := range map[string]string{"bank-file-s": runs + "/" + run.RunID, "balances-file-s": "/cities/blr/balances"} {
			began := time.Now()
			must(b, router.Do("GET", path+"?format=csv", "", nil, nil))
			b.ReportMetric(time.Since(began).Seconds(), unit)
		}
	}
}
