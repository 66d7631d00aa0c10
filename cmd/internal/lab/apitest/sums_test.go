package apitest

import (
	"fmt"
	"strings"
	"testing"
)

// stock opens a shop whose items are untaxed and named after their prices, and returns a
// cart's lines for one of each.
func (c *city) stock(slug string, prices ...int) (lines string) {
	c.t.Helper()
	var items, picked []string
	for i, price := range prices {
		items = append(items, fmt.Sprintf(`{"id":"item-%d","name":"For %d","price":%[2]d}`, i+1, price))
		picked = append(picked, fmt.Sprintf(`{"restaurantId":"blr.%s","menuVersion":1,"itemId":"item-%d","quantity":1}`, slug, i+1))
	}
	c.as(operator).do("PUT /restaurants/blr."+slug, plus(shop, `"prepSeconds":60`)).is(200, "")
	c.as(operator).do("PUT /restaurants/blr."+slug+"/menu", `{"items":[`+strings.Join(items, ",")+`]}`).is(200, "")
	return strings.Join(picked, ",")
}

// cartWith makes a coupon, unless its terms are empty, and returns a cart that uses it.
func (c *city) cartWith(terms string, lines ...string) string {
	c.t.Helper()
	cart := `{"items":[` + strings.Join(lines, ",") + `],` + home + `}`
	if terms == "" {
		return cart
	}
	c.as(operator).do("PUT /cities/blr/coupons/Save", terms).is(200, "")
	return plus(cart, `"coupon":" sAVE "`)
}

func TestACouponIsSpreadExactly(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		terms  string
		prices []int // of one shop each: blr.a, blr.b and so on
		want   string
	}{
		{`{"amount":1000}`, []int{3000, 1000}, `{"total":3000,"children":[{"discount":750},{"discount":250}]}`},
		{`{"amount":499}`, []int{100, 100, 100, 100, 100}, `{"total":1,"children":[
			{"discount":100,"total":0},{"discount":100,"total":0},{"discount":100,"total":0},{"discount":100,"total":0},
			{"discount":99,"total":1}]}`},
		{`{"percent":10,"restaurantId":"blr.a"}`, []int{2000, 3000}, `{"total":4800,"children":[{"discount":200},{"discount":0}]}`},
		{`{"amount":9000,"restaurantId":"blr.b"}`, []int{2000, 3000}, `{"total":2000,"children":[{"discount":0},{"discount":3000}]}`},
		{`{"percent":10}`, []int{999}, `{"discount":99}`},
	} {
		c := startEmpty(t, withMinimum(1))
		var lines []string
		for i, price := range row.prices {
			lines = append(lines, c.stock(string(rune('a'+i)), price))
		}
		c.as(asha).do("POST /quotes", c.cartWith(row.terms, lines...)).is(201, row.want)
	}
}

func TestALineThatIsUnavailableIsRefundedLessItsDiscount(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.place(c.cartWith(`{"percent":10}`, c.stock("dosa", 600, 400)), visa)
	c.play(id, []step{
		{dosa, "POST /orders/{order}/accept", `{"unavailableLines":[3]}`, 400, `{"code":"invalid_request"}`},
		{dosa, "POST /orders/{order}/accept", `{"unavailableLines":[1,2]}`, 400, `{"code":"invalid_request"}`},
		{dosa, "POST /orders/{order}/accept", `{"unavailableLines":[2]}`, 200, `{"state":"ACCEPTED"}`},
		settling,
		{asha, "GET /orders/{order}", "", 200, `{"payment":{"captured":540},"children":[{"refunded":360,"unavailableLines":[2]}]}`},
	})
	c.books(id).is(200, `{"payments":[{"authorised":900,"captured":540,"refunded":0}]}`)
}

func TestAnOrderWithNothingToPayCallsNoProvider(t *testing.T) {
	t.Parallel()
	c := start(t)
	cart := c.cartWith(`{"percent":100}`, masala)
	id := c.as(asha).keyed("k").do("POST /orders", cart).is(201, `{"status":"PLACED","total":0}`).text("orderId")
	c.deliver(id)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"DELIVERED","payment":{"authorised":0,"captured":0}}`)
	if calls := c.provider.calls.Load(); calls != 0 {
		t.Errorf("the provider had %d calls", calls)
	}
}

func TestATotalBelowTheMinimumIsRefusedAtTheQuote(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	cart := c.cartWith("", c.stock("a", 20))
	const refused = `{"code":"below_minimum","detail":"items: the total is ₹0.20, and the payment provider's minimum is ₹0.50"}`
	c.as(asha).do("POST /quotes", cart).is(422, refused)
	c.as(asha).keyed("k").do("POST /orders", plus(cart, `"paymentMethodId":"pm_card_visa"`)).is(422, refused)
	c.as(asha).do("POST /quotes", plus(cart, `"tip":30`)).is(201, `{"total":50}`)
}

func TestACouponsUseIsCountedAtPlacementAndGivenBack(t *testing.T) {
	t.Parallel()
	c := start(t)
	cart := c.cartWith(fmt.Sprintf(`{"amount":100,"maxUses":1,"expiresAt":%q}`, c.now.Plus(60)), masala)
	uses := func(want int) {
		t.Helper()
		c.as(operator).get("/cities/blr/coupons/save").is(200, fmt.Sprintf(`{"uses":%d}`, want))
	}
	c.place(cart, declined)
	uses(0)
	late := c.quote(cart)
	id := c.place(cart, visa)
	uses(1)
	c.as(bala).do("POST /quotes", cart).refuses(409, "coupon_exhausted", "coupon")
	c.as(asha).keyed("late").do("POST /orders", checkout(late, visa)).refuses(409, "coupon_exhausted", "coupon")
	c.as(dosa).do("POST /orders/"+id+"/reject", "").is(200, "")
	uses(0)
	c.advance(60)
	c.as(asha).do("POST /quotes", cart).refuses(422, "coupon_invalid", "coupon")
}
