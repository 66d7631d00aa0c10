package apitest

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
)

// The clock starts on a Monday, at 17:30 in the city.

func (c *city) setDosa(fields string) {
	c.t.Helper()
	c.as(operator).do("PUT /restaurants/blr.dosa", plus(`{"name":"Dosa Corner","lat":12.975,"lng":77.6,"prepSeconds":60}`, fields)).is(200, "")
}

// dosaIsOpen fails unless the list, the card and checkout agree.
func (c *city) dosaIsOpen(want bool) {
	c.t.Helper()
	listed := c.as(anyone).get("/restaurants?lat=12.9712&lng=77.5946").is(200, "")
	at := slices.Index(listed.column("restaurants", "id"), dosa.ID)
	if got := listed.at(fmt.Sprintf("restaurants.%d.open", at)); got != want {
		c.t.Fatalf("it is listed with open: %v", got)
	}
	c.as(anyone).get("/restaurants/blr.dosa").is(200, fmt.Sprintf(`{"open":%t}`, want))
	if quote := c.as(asha).do("POST /quotes", dosaCart); want {
		quote.is(201, "")
	} else {
		quote.refuses(409, "closed", "items")
	}
}

func TestHoursHoldOnTheCitysClockWithALastOrderMargin(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"lastOrderSeconds": 900}))
	c.setDosa(`"hours":"Mo 11:00-14:00,17:00-18:00,23:00-01:00"`)
	c.as(anyone).get("/restaurants/blr.dosa").is(200, `{"closesAt":"2030-01-07T12:30:00.000Z"}`)
	c.advance(14 * 60)
	c.dosaIsOpen(true)
	quoteID := c.quote(dosaCart)
	c.advance(60)
	c.dosaIsOpen(false)
	c.as(asha).keyed("late").do("POST /orders", checkout(quoteID, visa)).refuses(409, "closed", "items")
	c.advance(15 * 60)
	c.as(anyone).get("/restaurants/blr.dosa").is(200, `{"opensAt":"2030-01-07T17:30:00.000Z"}`)
	c.advance(6*3600 + 1800)
	c.dosaIsOpen(true) // half past midnight on Tuesday
}

func TestAListPutsOpenPlacesFirstAtAnyTime(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"holidays": []string{"2030-01-26"}}))
	c.setDosa(`"hours":"10:00-22:00; PH off"`)
	for at, want := range map[string]string{
		"2030-01-25T12:00:00+05:30": `[{"id":"blr.dosa","open":true},{"id":"blr.mart"}]`,
		"2030-01-26T12:00:00+05:30": `[{"id":"blr.mart"},{"id":"blr.dosa","open":false}]`,
		"2020-06-01T22:00:00+05:30": `[{"id":"blr.mart"},{"id":"blr.dosa","open":false}]`,
	} {
		for _, typed := range []string{url.QueryEscape(at), at} {
			c.as(anyone).get("/restaurants?lat=12.975&lng=77.6&at="+typed).is(200, `{"restaurants":`+want+`}`)
		}
	}
	c.as(operator).do("PATCH /cities/blr/rules", `{"holidays":["26/01/2030"]}`).refuses(400, "invalid_request", "holidays[0]")

	first := c.as(anyone).get("/restaurants?lat=12.975&lng=77.6&limit=1").is(200, `{"restaurants":[{"id":"blr.dosa"}]}`)
	c.advance(5 * 3600) // it closes between two pages
	c.as(anyone).get("/restaurants?lat=12.975&lng=77.6&cursor="+first.text("nextCursor")).
		is(200, `{"restaurants":[{"id":"blr.mart"}],"nextCursor":null}`)
}

func TestAPauseStopsNewOrdersOnly(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.as(mart).do("PUT /restaurants/blr.dosa/pause", `{"paused":true}`).refuses(404, "not_found", "id")
	c.as(dosa).do("PUT /restaurants/blr.dosa/pause", fmt.Sprintf(`{"paused":true,"until":%q}`, c.now.Plus(60))).is(200, "")
	c.setDosa(`"radiusMeters":6000`) // which lifts no pause
	c.dosaIsOpen(false)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.advance(60)
	c.dosaIsOpen(true)

	c.as(operator).do("PUT /cities/blr/pause", `{"paused":true}`).is(200, "")
	c.as(operator).get("/cities/blr/pause").is(200, `{"paused":true}`)
	c.dosaIsOpen(false)
	c.as(operator).do("PUT /cities/blr/pause", `{"paused":false}`).is(200, "")
	c.dosaIsOpen(true)
}

func TestAKitchenThatKeepsTimingOutIsPaused(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"pauseAfterTimeouts": 2}))
	ignoreOne := func() {
		c.place(dosaCart, visa)
		c.advance(300)
	}
	ignoreOne()
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/reject", "").is(200, "") // any answer starts the count again
	ignoreOne()
	c.dosaIsOpen(true)
	ignoreOne()
	c.dosaIsOpen(false)
	c.as(anyone).get("/restaurants/blr.dosa").is(200, fmt.Sprintf(`{"paused":true,"pause":{"automatic":true,"until":%q}}`, c.now.Plus(900)))
	c.advance(900)
	c.dosaIsOpen(true)
}

func TestABusyKitchenShowsALongerEstimateAndRecovers(t *testing.T) {
	t.Parallel()
	c := start(t)
	const easilyBusy = `{"name":"Dosa","lat":12.975,"lng":77.6,"busyAboveOrders":1,"busyAboveSeconds":200}`
	c.as(operator).do("PUT /restaurants/blr.dosa", easilyBusy).is(200, "")
	usual := c.as(anyone).get("/restaurants/blr.dosa").at("etaMinutes").(float64)
	isBusy := func(busy bool, extraMinutes float64) {
		t.Helper()
		c.as(anyone).get("/restaurants/blr.dosa").is(200, fmt.Sprintf(`{"open":true,"busy":%t,"etaMinutes":%v}`, busy, usual+extraMinutes))
	}
	first, second := c.place(dosaCart, visa), c.place(dosaCart, visa)
	isBusy(true, 10)
	third := c.place(dosaCart, visa)
	calm := c.as(asha).get("/orders/" + first).at("children.0.etaMinutes").(float64)
	c.as(asha).get("/orders/"+third).is(200, fmt.Sprintf(`{"children":[{"etaMinutes":%v}]}`, calm+10))
	c.play("", []step{
		{dosa, "POST /orders/" + second + "/reject", "", 200, ""}, {dosa, "POST /orders/" + third + "/reject", "", 200, ""},
		{dosa, "POST /orders/" + first + "/accept", "", 200, ""},
	})
	isBusy(false, 0)
	c.advance(201)
	isBusy(true, 10)
	c.as(dosa).do("POST /orders/"+first+"/ready", "").is(200, "")
	isBusy(false, -5) // and it has shown that it is quicker than its 15 minutes
}

func TestAListSaysWhatCheckoutWouldTake(t *testing.T) {
	t.Parallel()
	c := start(t)
	const here = "?lat=12.9712&lng=77.5946"
	c.as(operator).do("PUT /restaurants/blr.new", `{"name":"No menu","lat":12.975,"lng":77.6}`).is(200, "")
	c.setDosa(`"maxActiveOrders":1`)
	c.place(dosaCart, visa)
	c.as(anyone).get("/restaurants"+here).is(200, `{"restaurants":[
		{"id":"blr.dosa","open":true,"orderable":false},{"id":"blr.mart","orderable":true},{"id":"blr.new","open":true,"orderable":false}]}`)
	c.as(anyone).get("/restaurants"+here+"&orderable=true").is(200, `{"restaurants":[{"id":"blr.mart"}]}`)
	c.as(anyone).get("/restaurants/blr.new/slots"+here).is(200, `{"slots":[]}`)
}

func TestAnOldCursorStillSeesAPause(t *testing.T) {
	t.Parallel()
	c := start(t)
	const list = "/restaurants?lat=12.9712&lng=77.5946&limit=1"
	cursor := c.as(anyone).get(list).is(200, "").text("nextCursor")
	c.advance(3600)
	c.as(operator).do("PUT /restaurants/blr.mart/pause", `{"paused":true}`).is(200, "")
	c.as(anyone).get(list+"&cursor="+cursor).is(200, `{"restaurants":[{"id":"blr.mart","open":false,"paused":true}]}`)
}
