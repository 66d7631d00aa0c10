package apitest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

// Places for a courier, by their distance from home.
const (
	atHome      = `{"lat":12.9712,"lng":77.5946}`
	meters180   = `{"lat":12.97282,"lng":77.5946}`
	meters250   = `{"lat":12.97345,"lng":77.5946}`
	kilometers7 = `{"lat":13.034,"lng":77.5946}`
)

// visit is a place that a courier reports, and the seconds that then pass.
type visit struct {
	place   string
	seconds int64
}

func (c *city) ride(visits ...visit) {
	c.t.Helper()
	for _, next := range visits {
		c.as(kiran).do("POST /couriers/blr.kiran/position", next.place).is(204, "")
		c.advance(next.seconds)
	}
}

func TestACustomerPaysForAFailedDeliveryOnlyIfTheCourierWasAtTheDoor(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		visits      []visit
		cause, flag string
	}{
		"waited":              {[]visit{{atHome, 100}, {atHome, 100}, {atHome, 100}, {atHome, 0}}, "nobody_there", ""},
		"the fix wavers":      {[]visit{{atHome, 100}, {meters180, 100}, {atHome, 100}, {meters180, 0}}, "nobody_there", ""},
		"refused":             {[]visit{{atHome, 0}}, "refused", ""},
		"far away":            {[]visit{{kilometers7, 0}}, "nobody_there", "not_at_door"},
		"refused nearly here": {[]visit{{meters180, 0}}, "refused", "not_at_door"},
		"too soon":            {[]visit{{atHome, 100}, {atHome, 100}, {atHome, 99}, {atHome, 0}}, "nobody_there", "short_wait"},
		"left and came back":  {[]visit{{atHome, 100}, {meters250, 100}, {atHome, 100}, {atHome, 0}}, "nobody_there", "short_wait"},
		"silent meanwhile":    {[]visit{{atHome, 300}, {atHome, 0}}, "nobody_there", "short_wait"},
		"offline":             {[]visit{{atHome, 300}}, "nobody_there", "no_position"},
		"accident":            {[]visit{{atHome, 0}}, "accident", "accident"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t, withPay)
			id := c.bringTo(order.Collected)
			c.ride(row.visits...)
			c.as(kiran).do("POST /orders/"+id+"/undeliverable", `{"cause":"`+row.cause+`"}`).is(200, `{"state":"FAILED_DELIVERY"}`)
			shown := c.as(support).get("/orders/"+id).is(200, `{"children":[{"cause":"`+row.cause+`","doorWaitUntil":"<absent>"}]}`)
			if row.flag == "" {
				shown.is(200, `{"children":[{"ending":"customer","flags":[]}]}`)
				c.wantPaid(2600, 1700, 450)
			} else {
				shown.is(200, `{"children":[{"ending":"lost","flags":["`+row.flag+`"]}]}`)
				c.wantPaid(0, 1700, 0)
			}
		})
	}
}

func TestACustomerIsToldAtOnceThatTheCourierIsAtTheDoor(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.bringTo(order.Cooking)
	c.ride(visit{atHome, 3})
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"doorWaitUntil":"<absent>"}]}`)
	following := c.as(asha).stream("/orders/" + id + "/events")
	following.named("notification").is(200, `{"kind":"accepted"}`)

	c.as(kiran).do("POST /orders/"+id+"/collect", "").is(200, "")
	c.as(kiran).do("POST /couriers/blr.kiran/position", atHome).is(204, "")
	until := c.now.Plus(300)
	following.named("notification").is(200, fmt.Sprintf(`{"kind":"at_door","params":{"waitUntil":%q},"also":"<absent>","text":%q}`, until,
		"The courier is at your door with your order from Dosa Corner, and will wait for 5 minutes. If nobody comes, you may still be charged."))
	waiting := fmt.Sprintf(`{"children":[{"doorWaitUntil":%q}]}`, until)
	c.play(id, []step{
		{asha, "GET /orders/{order}", "", 200, waiting},
		{kiran, "GET /orders/{order}", "", 200, waiting},
		{dosa, "GET /orders/{order}", "", 200, `{"children":[{"doorWaitUntil":"<absent>"}]}`},
	})
	c.as(kiran).loosely().do("POST /orders/"+id+"/undeliverable", `{"cause":"rain"}`).refuses(400, "invalid_request", "cause")
	c.as(kiran).loosely().do("POST /orders/"+id+"/deliver", `{"cause":"refused"}`).refuses(400, "invalid_request", "cause")
}

func TestADeliveryThatIsNotSeenNearTheDoorIsFlagged(t *testing.T) {
	t.Parallel()
	c := start(t)
	for flags, last := range map[string]visit{
		`[]`:                             {meters250, 0},
		`["delivered_elsewhere"]`:        {kilometers7, 0},
		`["delivered_without_position"]`: {atHome, 31},
	} {
		id := c.bringTo(order.Collected)
		c.ride(last)
		c.as(kiran).do("POST /orders/"+id+"/deliver", "").is(200, `{"state":"DELIVERED"}`)
		c.as(support).get("/orders/"+id).is(200, `{"children":[{"flags":`+flags+`}]}`)
	}
}

func TestOnlyTheCustomerAndStaffKnowTheCodeThatDelivers(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"handoverCode": true}))
	id := c.bringTo(order.Collected)
	c.ride(visit{atHome, 3}, visit{kilometers7, 3})
	code := c.as(asha).get("/orders/" + id).text("children.0.handoverCode")
	if !regexp.MustCompile(`^\d{6}$`).MatchString(code) {
		t.Fatalf("the code is %q", code)
	}
	c.as(support).get("/orders/"+id).is(200, `{"children":[{"handoverCode":"`+code+`"}]}`)
	for _, shown := range []reply{
		c.as(kiran).get("/orders/"+id).is(200, `{"children":[{"needsCode":true}]}`),
		c.as(dosa).get("/orders/"+id).is(200, ""),
		c.as(dosa).get("/restaurants/blr.dosa/orders").is(200, ""),
		c.as(support).get("/orders/"+id+"/history").is(200, ""),
		c.as(operator).get("/cities/blr/feed").is(200, ""),
	} {
		if strings.Contains(shown.body, `"`+code+`"`) {
			t.Errorf("the code is in %s", shown)
		}
	}

	wrong := "000000"
	if code == wrong {
		wrong = "000001"
	}
	c.play(id, []step{
		{kiran, "POST /orders/{order}/deliver", "", 400, `{"code":"invalid_request"}`},
		{kiran, "POST /orders/{order}/deliver", `{"code":"` + wrong + `"}`, 422,
			`{"code":"wrong_code","detail":"code: is not that of {order}-1; tries left: 4"}`},
		{kiran, "POST /orders/{order}/deliver", `{"code":"` + code + `"}`, 200, `{"state":"DELIVERED"}`},
		{asha, "GET /orders/{order}", "", 200, `{"children":[{"flags":[],"handoverCode":"<absent>","needsCode":"<absent>"}]}`},
	})
}
