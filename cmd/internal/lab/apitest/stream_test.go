package apitest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

func TestEachStreamTellsItsStoryAndResumesAnywhere(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	stories := []struct {
		who    order.Actor
		path   string
		events []string
		live   *stream
	}{
		{who: asha, path: "/orders/" + id + "/events", events: []string{
			"PLACED", "PAID", "ACCEPTED", "PAYMENT_CAPTURED", "COURIER_ASSIGNED", "READY", "COLLECTED", "DELIVERED",
		}},
		{who: dosa, path: "/restaurants/blr.dosa/events", events: []string{
			"PAID", "ACCEPTED", "COURIER_ASSIGNED", "READY", "COLLECTED", "DELIVERED",
		}},
		{who: kiran, path: "/couriers/blr.kiran/events", events: []string{"OFFERED", "COURIER_ASSIGNED", "READY", "COLLECTED", "DELIVERED"}},
	}
	for i, story := range stories {
		stories[i].live = c.as(anyone).stream(story.path + "?access_token=" + c.token(story.who))
	}
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.play(c.assign(kiran), []step{
		{kiran, "POST /orders/{order}/collect", "", 200, ""},
		{kiran, "POST /orders/{order}/deliver", "", 200, ""},
	})

	for _, story := range stories {
		story.live.wantEvents(story.events...)
		if story.live.seq != len(story.events) {
			t.Errorf("%s did not count from 1", story.path)
		}
		app := c.as(story.who)
		for after := range story.events {
			app.with("Last-Event-ID", fmt.Sprint(after)).stream(story.path).wantEvents(story.events[after:]...)
			app.stream(fmt.Sprintf("%s?lastEventId=%d", story.path, after)).wantEvents(story.events[after:]...)
		}
		// A browser that reconnects sends its first URL again, with a newer header.
		app.with("Last-Event-ID", "3").stream(story.path + "?lastEventId=1").next(`{"seq":4}`)
		app.with("Last-Event-ID", "soon").get(story.path).refuses(400, "invalid_request", "Last-Event-ID")
		app.get(story.path+"?lastEventId=-1").refuses(400, "invalid_request", "lastEventId")
	}
}

func TestAnOrdersStreamOpensAtOnceAndCarriesTheEstimate(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.as(asha).keyed("k").do("POST /orders", checkout(c.quote(dosaCart), visa)).is(201, "").text("orderId")
	events := c.as(asha).stream("/orders/" + id + "/events")
	events.next(fmt.Sprintf(`{"seq":1,"event":"PLACED","childId":null,"state":null,"status":"PENDING_PAYMENT","at":%q}`, c.now))
	paid := events.next(`{"event":"PAID","childId":"` + id + `-1","state":"PENDING_ACCEPT","status":"PLACED"}`)
	minutes := func(path string) float64 {
		value, _ := paid.at(path).(float64)
		return value
	}
	if eta := minutes("etaMinutes"); eta <= 0 || minutes("etaRangeMinutes.0") > eta || minutes("etaRangeMinutes.1") < eta {
		t.Errorf("the range does not hold an estimate: %s", paid)
	}
}

func TestAFreshTabletGetsWhatIsLiveAndNotWhatIsOver(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/reject", `{"reason":"no batter"}`).is(200, "")
	id := c.place(dosaCart, visa)
	tablet := c.as(dosa).stream("/restaurants/blr.dosa/events")
	tablet.next(`{"seq":3,"event":"PAID","child":{"childId":"` + id + `-1","lines":[{"itemId":"masala","quantity":2}]}}`)
	c.as(asha).do("POST /orders/"+id+"/cancel", "").is(200, "")
	tablet.wantEvents("CANCELLED")
}

func TestAFreshCourierStreamHasTheOpenOffer(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	offerID := c.offerTo(kiran).text("offer.offerId")
	phone := c.as(kiran).stream("/couriers/blr.kiran/events")
	phone.next(fmt.Sprintf(`{"event":"OFFERED","offer":{"offerId":%q,"childIds":["%s-1"],"expiresAt":%q}}`, offerID, id, c.now.Plus(30)))
	c.advance(31)
	phone.wantEvents("OFFER_EXPIRED")
}

func TestATabletThatIsFarBehindReloadsItsLiveOrders(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(operator).do("PUT /cities/blr/coupons/free", `{"percent":100}`).is(200, "")
	held := c.place(dosaCart, visa)
	// Five children that are paid and then cancelled make ten events.
	cart := `{"restaurantId":"blr.dosa","menuVersion":1,"items":[{"itemId":"masala","quantity":150}],"coupon":"free",` + home + `}`
	for i := range 201 {
		id := c.as(asha).keyed(fmt.Sprint(i)).do("POST /orders", cart).is(201, "").text("orderId")
		c.as(asha).do("POST /orders/"+id+"/cancel", "").is(200, "")
	}
	tablet := c.as(dosa).with("Last-Event-ID", "1").stream("/restaurants/blr.dosa/events")
	var lines []string
	for len(lines) < 6 && tablet.lines.Scan() {
		lines = append(lines, tablet.lines.Text())
	}
	// The repeat has no id, so the tablet's position does not go back.
	want := regexp.MustCompile(`^event: reload\ndata: {}\n\ndata: {"seq":1,"event":"PAID","orderId":"` + held + `".*\n\n: at 2011$`)
	if got := strings.Join(lines, "\n"); !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}
