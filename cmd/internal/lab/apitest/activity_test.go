package apitest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cell/repair"
	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/trail"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const wholeTrail = "/cities/blr/activity?limit=500"

func (c *city) wantLatestActivity(pattern string) {
	c.t.Helper()
	c.as(operator).get("/cities/blr/activity?limit=1").is(200, `{"entries":[`+pattern+`]}`)
}

func TestEachChangeLeavesOneEntryWithItsValuesAndARepeatLeavesNone(t *testing.T) {
	t.Parallel()
	c := start(t)
	secret := "whsec_" + strings.Repeat("A", 32)
	otherSecret := "whsec_" + strings.Repeat("B", 32)
	hook := func(secret string) string {
		return `{"url":"https://hooks.invalid/hush?key=hush","secret":"` + secret + `","events":["FAILED_DELIVERY"]}`
	}
	const newMartMenu = `{"items":[{"id":"kulfi","name":"Kulfi","price":350,"tags":["frozen"]},{"id":"tea","name":"Tea","price":50}]}`
	for i, change := range []struct {
		who                            order.Actor
		request, body                  string
		action, subject, before, after string
	}{
		{operator, "PATCH /cities/blr/rules", `{"deliveryFee":3000,"maxBundle":4}`, "rules.patch", "blr",
			`{"deliveryFee":0,"maxBundle":"<absent>"}`, `{"deliveryFee":3000,"maxBundle":"<absent>"}`},
		{operator, "PUT /cities/blr/coupons/welcome", `{"percent":10}`, "coupon.put", "WELCOME", `{"percent":"<absent>"}`, `{"percent":10}`},
		{operator, "PUT /cities/blr/coupons/WELCOME", `{"amount":500}`, "coupon.put", "WELCOME", `{"percent":10}`, `{"amount":500}`},
		{operator, "PUT /restaurants/blr.dosa", `{"name":"Dosa Hut","lat":12.975,"lng":77.6}`, "restaurant.put", "blr.dosa",
			`{"name":"Dosa Corner","prepSeconds":60,"lat":"<absent>"}`, `{"name":"Dosa Hut","prepSeconds":900}`},
		{mart, "PUT /restaurants/blr.mart/menu", newMartMenu, "menu.put", "blr.mart",
			`{"menuVersion":1,"items":[{"id":"kulfi","price":300},{"id":"samosa"}]}`,
			`{"menuVersion":2,"added":1,"changed":1,"removed":1,"items":[{"id":"kulfi","price":350},{"id":"tea"}]}`},
		{mart, "PUT /restaurants/blr.mart/items/tea/availability", `{"available":false}`, "item.availability", "blr.mart/tea",
			`{"available":true}`, `{"available":false}`},
		{dosa, "PUT /restaurants/blr.dosa/pause", `{"paused":true,"until":"2030-01-07T13:00:00Z"}`, "restaurant.pause", "blr.dosa",
			`{"paused":false}`, `{"paused":true,"until":"2030-01-07T13:00:00.000Z"}`},
		{operator, "PUT /cities/blr/pause", `{"paused":true}`, "city.pause", "blr", `{"paused":false}`, `{"paused":true}`},
		{operator, "PUT /couriers/blr.kiran", `{"name":"Kiran","capacity":2}`, "courier.put", "blr.kiran", `{"capacity":0}`, `{"capacity":2}`},
		{operator, "PUT /couriers/blr.meena/suspension", `{"suspended":true}`, "courier.suspension", "blr.meena",
			`{"suspended":false}`, `{"suspended":true}`},
		{support, "PUT /customers/bala/suspension?city=blr", `{"suspended":true}`, "customer.suspension", "bala",
			`{"suspended":false}`, `{"suspended":true}`},
		{support, "POST /couriers/blr.meena/revoke-tokens", "", "courier.revoke_tokens", "blr.meena", `{}`, `{}`},
		{operator, "POST /couriers/blr.kiran/adjustments", `{"amount":900,"reason":"hush about Asha"}`, "adjustment.record", "blr.kiran",
			`{"balance":0}`, `{"balance":900,"amount":900}`},
		{operator, "POST /couriers/blr.kiran/payouts", `{"amount":200,"reference":"N1"}`, "payout.record", "blr.kiran",
			`{"balance":900}`, `{"balance":700,"amount":200,"reference":"N1"}`},
		{operator, "PUT /couriers/blr.kiran/bank-account", `{"holder":"hush","account":"hush1","bankCode":"hush2"}`, "bank_account.put",
			"blr.kiran", `{"accountVersion":"<absent>"}`, `{"accountVersion":1}`},
		{operator, "POST /cities/blr/payout-runs", `{}`, "payout_run.start", "1894017600", `{}`, `{"total":700,"count":1}`},
		{operator, "POST /couriers/blr.kiran/adjustments", `{"amount":-50,"reason":"bag"}`, "adjustment.record", "blr.kiran", `{}`, `{}`},
		{operator, "POST /couriers/blr.kiran/deposits", `{"amount":50}`, "deposit.record", "blr.kiran", `{"balance":-50}`, `{"balance":0}`},
		{operator, "DELETE /couriers/blr.kiran/bank-account", "", "bank_account.remove", "blr.kiran", `{"accountVersion":1}`, `{}`},
		{operator, "POST /cities/blr/erasures", `{"courierId":"blr.kiran"}`, "bank_account.erase", "blr.kiran", `{}`, `{"erasedVersions":1}`},
		{operator, "PUT /cities/blr/webhooks/crm", hook(secret), "webhook.put", "webhooks/crm",
			`{}`, `{"host":"hooks.invalid","events":["FAILED_DELIVERY"]}`},
		{operator, "PUT /cities/blr/webhooks/crm", hook(otherSecret), "webhook.put", "webhooks/crm", `{}`, `{"secretChanged":true}`},
		{operator, "DELETE /cities/blr/webhooks/crm", "", "webhook.remove", "webhooks/crm", `{"host":"hooks.invalid"}`, `{"host":"<absent>"}`},
	} {
		earlier := len(c.as(operator).get(wholeTrail).column("entries", "action"))
		for range 2 {
			if got := c.as(change.who).keyed(fmt.Sprint(i)).do(change.request, change.body); got.status >= 300 {
				t.Fatal(got)
			}
		}
		c.wantLatestActivity(fmt.Sprintf(`{"at":%q,"actor":%q,"action":%q,"subject":%q,"before":%s,"after":%s}`,
			c.now, change.who, change.action, change.subject, change.before, change.after))
		if added := len(c.as(operator).get(wholeTrail).column("entries", "action")) - earlier; added != 1 {
			t.Errorf("%s, sent twice, left %d entries", change.request, added)
		}
	}
	shown := c.as(operator).get(wholeTrail).body
	for _, private := range []string{"hush", "whsec", "AAAA", "BBBB"} {
		if strings.Contains(shown, private) {
			t.Errorf("the trail has %q: %s", private, shown)
		}
	}
}

func TestWhatIsRefusedOrChangesNothingOrConcernsAnOrderLeavesNoEntry(t *testing.T) {
	t.Parallel()
	c := start(t)
	earlier := c.as(operator).get(wholeTrail).column("entries", "action")
	c.deliver(c.place(dosaCart, visa))
	c.play("", []step{
		{operator, "PUT /cities/blr/coupons/ghost", `{"percent":10,"restaurantId":"blr.nobody"}`, 404, ""},
		{operator, "PATCH /cities/blr/rules", `{"maxBundle":99}`, 400, ""},
		{support, "PUT /cities/blr/pause", `{"paused":true}`, 403, ""},
		{operator, "PATCH /cities/blr/rules", `{"maxBundle":4}`, 200, ""},
		{operator, "PUT /cities/blr/pause", `{"paused":false}`, 200, ""},
		{operator, "PUT /couriers/blr.kiran", `{"name":"Kiran"}`, 200, ""},
		{dosa, "PUT /restaurants/blr.dosa/menu", dosaMenu, 200, ""},
		{operator, "PUT /cities/blr/leader", `{"member":"blr-1"}`, 204, ""},
		{operator, "DELETE /cities/blr/members/blr-1", "", 409, ""},
		{operator, "POST /cities/blr/recovery/resume-payments", "", 200, ""},
	})
	c.as(operator).keyed("k").do("POST /restaurants/blr.mart/payouts", `{"amount":1,"reference":"N1"}`).is(422, "")
	if later := c.as(operator).get(wholeTrail).column("entries", "action"); !slices.Equal(later, earlier) {
		t.Errorf("the trail had %q, and now has %q", earlier, later)
	}
}

func TestTheTrailIsPagedAndFiltered(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.advance(60)
	const toggles = 110 // more than one read of the state takes
	for i := range toggles {
		c.as(mart).atNode().do("PUT /restaurants/blr.mart/items/kulfi/availability", fmt.Sprintf(`{"available":%t}`, i%2 == 1)).is(200, "")
	}
	for query, want := range map[string][]string{
		"action=courier":                       {"blr.meena", "blr.kiran"},
		"action=courier.put&subject=blr.kiran": {"blr.kiran"},
		"subject=blr.ma":                       nil,
		"actor=restaurant:blr.dosa":            {"blr.dosa"},
		"actor=operator&subject=blr.mart":      {"blr.mart"},
		"subject=blr.mart&limit=1":             {"blr.mart/kulfi"},
		"action=menu&to=" + c.now.String():     {"blr.mart", "blr.dosa"},
		"action=menu&from=" + c.now.String():   nil,
		"action=item&to=" + c.now.String():     nil,
	} {
		if got := c.as(operator).get("/cities/blr/activity?"+query).is(200, "").column("entries", "subject"); !slices.Equal(got, want) {
			t.Errorf("%s found %q, want %q", query, got, want)
		}
	}
	first := c.as(operator).get(fmt.Sprint("/cities/blr/activity?limit=", toggles+4))
	c.as(operator).get("/cities/blr/activity?limit=2&cursor="+first.text("nextCursor")).is(200,
		`{"entries":[{"action":"restaurant.put","subject":"blr.mart"},{"subject":"blr.dosa"}],"nextCursor":null}`)
	c.as(operator).get("/cities/blr/activity?cursor=x").refuses(400, "invalid_request", "cursor")
	c.as(operator).get("/cities/blr/activity?actor=olu").refuses(400, "invalid_request", "actor")
	c.as(operator).get("/cities/blr/activity?action=rule").refuses(400, "invalid_request", "action")
	c.as(operator).get("/cities/blr/activity?who=me").refuses(400, "invalid_request", "who")

	router := client.New(c.checkedWayTo(c.routerURL), c.secret)
	defer router.Close()
	found, err := trail.Fetch(router.Bearing(c.token(operator)), "blr", url.Values{"action": {"item"}}, 1)
	must(t, err)
	var printed strings.Builder
	must(t, found.Print(&printed))
	const line = "2030-01-07T12:01:00Z restaurant:blr.mart item.availability blr.mart/kulfi available false → true There may be older"
	if !strings.Contains(strings.Join(strings.Fields(printed.String()), " "), line) {
		t.Errorf("it printed:\n%s", &printed)
	}
}

func TestErasingArchivingAndRestoringAreInTheTrail(t *testing.T) {
	t.Parallel()
	c := start(t)
	const orders = 105 // more than a batch
	for range orders {
		c.place(dosaCart, declined)
	}
	c.advance(2 * 24 * 60 * 60)
	cursor := c.as(operator).do("POST /cities/blr/erasures", `{"customerId":"asha"}`).is(200, "").text("nextCursor")
	c.as(operator).do("POST /cities/blr/erasures", `{"customerId":"asha","cursor":"`+cursor+`"}`).is(200, "")
	c.wantLatestActivity(fmt.Sprintf(`{"action":"customer.erase","subject":"asha","after":{"orders":%d}}`, orders))

	c.advance(2 * 24 * 60 * 60)
	c.archiveToFile(archive.Options{Before: opening.Add(3 * 24 * time.Hour)})
	c.wantLatestActivity(fmt.Sprintf(`{"action":"orders.archive","after":{"orders":%d}}`, orders))

	backup := c.as(operator).get("/cities/blr/backup").is(200, "").body
	restored := startEmpty(t, func(config *configs.Node) {
		_, err := repair.Restore(t.Context(), *config, strings.NewReader(backup), func(string, int64, int64) {})
		must(t, err)
	})
	restored.as(operator).do("POST /cities/blr/recovery/resume-payments", "").is(200, "")
	restored.as(operator).get("/cities/blr/activity?limit=3").is(200, fmt.Sprintf(`{"entries":[
		{"actor":"operator:olu","action":"payments.resume","before":{"paymentsPaused":true},"after":{"paymentsPaused":false}},
		{"actor":"system","action":"city.restore","after":{"stateOf":%q}},
		{"action":"orders.archive"}]}`, c.now))
}
