package apitest

import (
	"fmt"
	"testing"
	"time"

	"tiffin/cell/roads/osrmtest"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// cooked places a cart of one child, and has it accepted and made ready.
func (c *city) cooked(cart string, kitchen order.Actor) (childID string) {
	c.t.Helper()
	childID = c.place(cart, visa) + "-1"
	c.as(kitchen).do("POST /orders/"+childID+"/accept", "").is(200, "")
	c.as(kitchen).do("POST /orders/"+childID+"/ready", "").is(200, "")
	return childID
}

// standBy has a courier report a position 777 m, or 156 seconds, from the dosa shop. It returns the courier's status.
func (c *city) standBy(courier order.Actor) reply {
	c.t.Helper()
	c.as(courier).do("POST /couriers/"+courier.ID+"/position", `{"lat":12.97,"lng":77.595}`).is(204, "")
	c.settle()
	return c.as(courier).get("/couriers/" + courier.ID)
}

func TestAnOfferFollowsTheKitchensStatedTime(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", fmt.Sprintf(`{"readyAt":%q}`, c.now.Plus(1800))).is(200, "")
	c.standBy(kiran).is(200, `{"offer":null}`)
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"etaMinutes":35}]}`)

	c.as(dosa).do("POST /orders/"+id+"/ready-time", "").refuses(400, "invalid_request", "readyAt")
	c.as(dosa).do("POST /orders/"+id+"/ready-time", fmt.Sprintf(`{"readyAt":%q}`, c.now.Plus(600))).is(200, "")
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"etaMinutes":15}]}`)
	c.advance(600 - 156 - 60 - 30 - 2)
	c.standBy(kiran).is(200, `{"offer":null}`)
	c.advance(4)
	c.standBy(kiran).is(200, `{"status":"OFFERED"}`)
}

func TestOrdersAreBundledWithinKeepApartAndCapacity(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(operator).do("PUT /couriers/blr.kiran", `{"name":"Kiran","capacity":2}`).is(200, `{"capacity":2}`)
	hot, frozen := `{"items":[`+samosa+`],`+home+`}`, `{"items":[`+kulfi+`],`+home+`}`
	first := c.cooked(hot, mart)
	c.assign(kiran)
	c.cooked(frozen, mart)
	c.standBy(kiran).is(200, `{"offer":null}`)

	second := c.cooked(hot, mart)
	c.standBy(kiran).is(200, fmt.Sprintf(`{"childIds":[%q],
		"offer":{"childIds":[%q],"stops":[{"kind":"pickup"},{"kind":"dropoff"},{"kind":"dropoff"}]}}`, first, second))
	c.assign(kiran)
	c.cooked(hot, mart)
	c.standBy(kiran).is(200, `{"status":"DELIVERING","offer":null}`)
}

func TestNoPickupIsPlannedOutsideAShift(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.cooked(dosaCart, dosa)
	declare := func(from, to int64) reply {
		return c.as(kiran).do("PUT /couriers/blr.kiran/shift", fmt.Sprintf(`{"startsAt":%q,"endsAt":%q}`, c.now.Plus(from), c.now.Plus(to)))
	}
	declare(60, 0).refuses(400, "invalid_request", "endsAt")
	declare(0, 200).is(200, "")
	c.standBy(kiran).is(200, `{"offer":null}`)
	declare(60, 3600).is(200, "")
	c.standBy(kiran).is(200, `{"offer":null}`)
	c.advance(60)
	c.standBy(kiran).is(200, `{"status":"OFFERED"}`)
}

func TestSupportSeesWhyACourierWasChosenAndCanReassign(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.cooked(dosaCart, dosa)
	c.as(meena).do("POST /couriers/blr.meena/position", `{"lat":12.95,"lng":77.595}`).is(204, "")
	c.assign(kiran)
	c.as(support).get("/orders/"+id).
		is(200, `{"children":[{"courierChoice":{"reason":"least_cost","couriersCompared":2,"runnerUpId":"blr.meena"}}]}`)
	if shown := c.as(asha).get("/orders/" + id); shown.at("children.0.courierChoice") != nil {
		t.Errorf("the customer sees %s", shown)
	}

	c.as(support).do("POST /orders/"+id+"/reassign", `{"courierId":"blr.nobody"}`).refuses(404, "not_found", "courierId")
	c.as(support).do("POST /orders/"+id+"/reassign", `{"courierId":"blr.meena","reason":"a flat tyre"}`).is(200, "")
	c.as(support).get("/orders/"+id).is(200, `{"children":[{"courierId":"blr.meena","courierChoice":{"reason":"by_hand"}}]}`)
	c.standBy(kiran).is(200, `{"status":"AVAILABLE"}`)
	c.as(meena).do("POST /orders/"+id+"/collect", "").is(200, "")
	c.as(support).do("POST /orders/"+id+"/reassign", "").refuses(409, "wrong_state", "id")
}

func TestAnIdleCourierIsToldWhereToWait(t *testing.T) {
	t.Parallel()
	c := start(t)
	events := c.as(kiran).stream("/couriers/blr.kiran/events")
	c.as(kiran).do("POST /couriers/blr.kiran/position", `{"lat":12.995,"lng":77.61}`).is(204, "")
	c.settle()
	const want = `{"suggestion":{"restaurantId":"blr.dosa","lat":12.975}}`
	c.as(kiran).get("/couriers/blr.kiran").is(200, want)
	events.named("suggestion").is(200, want)
}

func TestACustomerSeesTheCourierOnlyWhileTheOrderIsTheirJob(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.cooked(twoShopCart, dosa)
	orderID := id[:len(id)-2]
	positionsAtStart := func() int { return c.as(asha).stream("/orders/" + orderID + "/events").countAtStart("position") }
	c.offerTo(kiran)
	if positionsAtStart() != 0 {
		t.Error("an offer shows the courier")
	}
	events := c.as(asha).stream("/orders/" + orderID + "/events")
	events.named("estimate").is(200, fmt.Sprintf(`{"childId":%q}`, id))
	c.assign(kiran)
	events.named("position").is(200, fmt.Sprintf(`{"childId":%q,"courierId":"blr.kiran","lat":12.97,"lng":77.595}`, id))

	c.as(kiran).do("POST /orders/"+id+"/collect", "").is(200, "")
	if positionsAtStart() != 1 {
		t.Error("a new stream is not told where the courier is")
	}
	c.as(kiran).do("POST /orders/"+id+"/deliver", "").is(200, "")
	if positionsAtStart() != 0 {
		t.Error("the courier is shown after the delivery")
	}
}

func TestAnEstimateCountsAShortageOfCouriers(t *testing.T) {
	t.Parallel()
	c := start(t)
	estimate := func() float64 {
		return c.as(asha).get("/orders/" + c.place(dosaCart, visa)).at("children.0.etaMinutes").(float64)
	}
	quiet := estimate()
	for range 6 {
		c.cooked(dosaCart, dosa)
	}
	if short := estimate(); short < quiet+10 {
		t.Errorf("it is %v minutes with six orders waiting and no courier, and %v with none", short, quiet)
	}
}

func TestRoadTimesAreUsedOnceKnownAndNeverWaitedFor(t *testing.T) {
	t.Parallel()
	maps := osrmtest.New(t, 0.5) // so that 700 m take over 20 minutes
	maps.SetSlow(true)
	c := start(t, func(config *configs.Node) {
		config.Maps = configs.Maps{OSRMURL: maps.URL, Timeout: configs.Duration(testTimeout)}
	})
	estimate := func() float64 {
		return c.as(asha).get("/orders/" + c.place(dosaCart, visa)).at("children.0.etaMinutes").(float64)
	}
	if got := estimate(); got != 11 {
		t.Errorf("while the provider is slow it is %v minutes", got)
	}
	maps.SetSlow(false)
	deadline := time.Now().Add(testTimeout)
	for estimate() < 20 {
		if time.Now().After(deadline) {
			t.Fatal("the road's time is never used")
		}
	}
}

func TestNoOrderWaitsForACourierWhoHasFallenSilent(t *testing.T) {
	t.Parallel()
	farOff := func(c *city) reply {
		c.as(meena).do("POST /couriers/blr.meena/position", `{"lat":12.96,"lng":77.6}`).is(204, "")
		c.settle()
		return c.as(meena).get("/couriers/blr.meena")
	}
	t.Run("at the counter", func(t *testing.T) {
		c := start(t)
		c.cooked(dosaCart, dosa)
		c.assign(kiran)
		c.as(kiran).do("POST /couriers/blr.kiran/position", `{"lat":12.975,"lng":77.6}`).is(204, "")
		c.advance(240)
		c.cooked(dosaCart, dosa)
		farOff(c).is(200, `{"status":"OFFERED"}`)
	})
	t.Run("after a suggestion", func(t *testing.T) {
		c := start(t)
		c.as(kiran).do("POST /couriers/blr.kiran/position", `{"lat":12.995,"lng":77.61}`).is(204, "")
		c.settle()
		c.as(kiran).get("/couriers/blr.kiran").is(200, `{"suggestion":{"restaurantId":"blr.dosa"}}`)
		c.advance(400)
		c.cooked(dosaCart, dosa)
		farOff(c).is(200, `{"status":"OFFERED"}`)
	})
}

func TestFoodThatIsDelayedFreesItsCourier(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	revise := func(seconds int64) reply {
		c.as(dosa).do("POST /orders/"+id+"/ready-time", fmt.Sprintf(`{"readyAt":%q}`, c.now.Plus(seconds))).is(200, "")
		return c.as(kiran).get("/couriers/blr.kiran")
	}
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.offerTo(kiran)
	revise(100).is(200, `{"offer":null}`)
	c.assign(kiran)
	revise(600).is(200, `{"status":"DELIVERING"}`)
	revise(3000).is(200, `{"status":"AVAILABLE","flags":[]}`)
	revise(0)
	c.offerTo(kiran)
	c.as(kiran).do("PUT /couriers/blr.kiran/shift", fmt.Sprintf(`{"endsAt":%q}`, c.now)).is(200, "")
	c.as(kiran).get("/couriers/blr.kiran").is(200, `{"offer":null}`)
}

func TestTheEstimateFollowsACourierOnTheWay(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.cooked(dosaCart, dosa)
	c.assign(kiran)
	c.as(kiran).do("POST /orders/"+id+"/collect", "").is(200, "")
	for position, minutes := range map[string]int{`{"lat":12.9712,"lng":77.5946}`: 1, `{"lat":12.9981,"lng":77.5946}`: 11} {
		c.as(kiran).do("POST /couriers/blr.kiran/position", position).is(204, "")
		c.settle()
		c.as(asha).get("/orders/"+id).is(200, fmt.Sprintf(`{"children":[{"etaMinutes":%d}]}`, minutes))
	}
}
