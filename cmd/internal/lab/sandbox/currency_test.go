package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

func TestBooksAreInISOMinorUnits(t *testing.T) {
	for _, currency := range []string{"INR", "JPY", "KWD", "ISK", "UGX", "MGA"} {
		r := openRig(t, "", currency)
		paid := r.expect(done, captureOf(r.hold("1", "pm_card_visa"), 700)).Intent
		same(r, paid, order.Intent{ID: paid.ID, Hold: order.HoldClosed, Authorised: 1000, Captured: 700})
		same(r, r.expect(done, refundOf(paid, 100)).Refunds[0].Amount, 100)
		want := `{"payments":[{"id":"` + paid.ID + `","orderId":"1","currency":"` + currency +
			`","authorised":1000,"captured":700,"refunded":100,"voided":false}]}`
		for _, route := range []string{"GET /sandbox/payments", "GET /sandbox/payments?order=1"} {
			same(r, r.send(route, "", "Authorization", "").body, want)
		}
		same(r, r.send("GET /sandbox/payments?order=2", "").body, `{"payments":[]}`)
	}
}

func TestTermsAreJustWhatTheSandboxTakes(t *testing.T) {
	terms := map[string]order.Terms{
		"USD": {Minimum: 50, Step: 1}, "JPY": {Minimum: 50, Step: 1}, "ISK": {Minimum: 50, Step: 1},
		"KWD": {Minimum: 50, Step: 10}, "MGA": {Minimum: 100, Step: 100},
	}
	for currency, minimum := range otherMinimums {
		terms[strings.ToUpper(currency)] = order.Terms{Minimum: minimum, Step: 1}
	}
	r := openRig(t, "", "INR")
	for currency, want := range terms {
		r.connect(currency, configs.Payments{}, r.transport)
		same(r, r.gateway.Terms(), want)
		holdFor := func(amount int64) gateway.Request {
			request := holdOf(fmt.Sprint(currency, amount), "pm_card_visa")
			request.Amount = amount
			return request
		}
		held := r.expect(done, holdFor(want.Minimum)).Intent
		if less := want.Minimum - want.Step; less > 0 {
			r.expectError("amount_too_small", holdFor(less))
			r.expectError("amount_too_small", captureOf(held, less))
		}
		r.expect(done, captureOf(held, want.Minimum))
		r.expect(done, refundOf(held, want.Step))
	}
}

func TestAConfiguredMinimumIsRoundedUpToAStep(t *testing.T) {
	r := openRig(t, "", "INR")
	r.connect("KWD", configs.Payments{MinimumAmount: 155}, r.transport)
	same(r, r.gateway.Terms(), order.Terms{Minimum: 160, Step: 10})
}
