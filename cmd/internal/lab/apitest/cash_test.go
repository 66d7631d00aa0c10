package apitest

import "testing"

func TestCashGoesFromTheDoorToTheBank(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	const methods, deposits = "GET /cities/blr/payment-methods", "POST /couriers/blr.kiran/deposits"
	c.as(anyone).do(methods, "").is(200, `{"cashLimit":0}`)
	c.as(asha).keyed("off").do("POST /orders", checkout(c.quote(tippedCart), "cash")).refuses(422, "cash_not_taken", "paymentMethodId")
	c.as(operator).do("PATCH /cities/blr/rules", `{"cashLimit":2600,"maxCourierCash":2599}`).refuses(400, invalid, "maxCourierCash")
	c.as(operator).do("PATCH /cities/blr/rules", `{"cashLimit":2600,"maxCourierCash":4000}`).is(200, "")
	c.as(anyone).do(methods, "").is(200, `{"cashLimit":2600}`)

	first := c.place(tippedCart, "cash")
	c.play(first, []step{
		{dosa, "GET /orders/{order}", "", 200, `{"children":[{"state":"PENDING_ACCEPT","cash":2600}]}`},
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{dosa, "POST /orders/{order}/ready", "", 200, ""},
	})
	c.offerTo(kiran).is(200, `{"offer":{"pay":450,"cash":2600}}`)
	c.assign(kiran)
	c.play(first, []step{
		{kiran, "POST /orders/{order}/collect", "", 200, ""},
		{kiran, "GET /couriers/blr.kiran", "", 200, `{"cash":{"owed":0,"toCollect":2600,"limit":4000}}`},
		{kiran, "POST /orders/{order}/deliver", "", 200, ""},
		{kiran, "GET /couriers/blr.kiran", "", 200, `{"cash":{"owed":2150,"toCollect":0}}`},
		{asha, "GET /orders/{order}", "", 200, `{"payment":{"inCash":true,"cashTaken":2600,"authorised":0,"debt":0}}`},
	})

	// Kiran is the only courier online, and gets the next one only after handing some cash in.
	second := c.place(tippedCart, "cash")
	c.play(second, []step{
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{dosa, "POST /orders/{order}/ready", "", 200, ""},
		{kiran, "POST /couriers/blr.kiran/position", `{"lat":12.97,"lng":77.595}`, 204, ""},
	})
	c.settle()
	c.as(kiran).get("/couriers/blr.kiran").is(200, `{"status":"AVAILABLE"}`)
	c.as(operator).keyed("much").do(deposits, `{"amount":2601}`).refuses(422, "exceeds_balance", "amount")
	c.as(operator).keyed("none").do(deposits, `{"amount":0}`).refuses(400, invalid, "amount")
	for range 2 {
		c.as(operator).keyed("once").do(deposits, `{"amount":750,"reference":"R1"}`).is(201, `{"balance":-1400}`)
	}
	c.as(operator).keyed("twice").do(deposits, `{"amount":750,"reference":"R1"}`).refuses(409, "duplicate_reference", "reference")
	c.offerTo(kiran).is(200, `{"offer":{"childIds":["`+second+`-1"]}}`)

	c.as(kiran).get("/couriers/blr.kiran/statement").is(200, `{"closingBalance":-1400,"totals":{"pay":250,"tips":200,"cash":-1850},
		"lines":[{"kind":"ending"},{"kind":"payment","cash":-2600},{"kind":"deposit","reference":"R1","cash":750}]}`)
	// They may hand in their own earnings too, and get them back in a payout.
	c.as(operator).keyed("rest").do(deposits, `{"amount":1850}`).is(201, `{"balance":450}`)
	if report := c.wantDifferences(); report.Tiffin.Payments != 0 || report.Provider.Payments != 0 {
		t.Errorf("reconciling counts payments: %+v", report)
	}
}

func TestACustomerIsToldTheCashThatTheCourierTakes(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.as(operator).do("PATCH /cities/blr/rules", `{"cashLimit":2600,"notifySeconds":0}`).is(200, "")
	id := c.place(tippedCart, "cash")
	following := c.as(asha).stream("/orders/" + id + "/events")
	refund := func(key string) {
		c.as(operator).keyed(key).do("POST /orders/"+id+"-1/refunds", `{"amount":100,"reason":"late"}`).is(201, "")
	}
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	following.named("notification").is(200, `{"kind":"accepted","params":{"cash":"<absent>"}}`)
	refund("before")
	following.named("notification").
		is(200, `{"kind":"refunded","text":"There is a refund for your order from Dosa Corner. ₹1.00 comes off the bill."}`)

	c.as(operator).do("POST /orders/"+id+"/reassign", `{"courierId":"blr.kiran"}`).is(200, "")
	c.as(kiran).do("POST /orders/"+id+"/collect", "").is(200, "")
	following.named("notification").is(200, `{"params":{"cash":2500,"currency":"INR"}}`)
	refund("after")
	following.named("notification").is(200, `{"kind":"cash_refund","params":{"amount":100},"text":"There is a refund of ₹1.00 for `+
		`your order from Dosa Corner. It is settled separately, and does not change the cash that the courier takes."}`)
	c.as(kiran).do("POST /couriers/blr.kiran/position", atHome).is(204, "")
	following.named("notification").is(200, `{"kind":"at_door","text":"The courier is at your door with your order from Dosa Corner, `+
		`and will wait for 5 minutes. If nobody comes, you may still be charged. Please have ₹25.00 ready."}`)
	c.as(kiran).do("POST /orders/"+id+"/deliver", "").is(200, "")
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"cashTaken":2500,"refundDue":100}}`)
}
