package apitest

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"tiffin/configs"
	"tiffin/raftfsm/order"
	"tiffin/router"
)

// A router answers some requests from a board, or passes them on in batches. Either must give what the node would.

// count returns how many replies the node has given on a route.
func (c *city) count(route string) (replies int) {
	metrics := c.as(anyone).atNode().get("/metrics").body
	counter := regexp.MustCompile(`tiffin_http_replies_total\{.*route="` + route + `".*\} (\d+)`)
	for _, line := range counter.FindAllStringSubmatch(metrics, -1) {
		var some int
		_, _ = fmt.Sscan(line[1], &some)
		replies += some
	}
	return replies
}

func TestABusyRouterListsRestaurantsExactlyAsItsNodeDoes(t *testing.T) {
	t.Parallel()
	c, random := startEmpty(t), rand.New(rand.NewPCG(1, 1))
	somewhere := func() (lat, lng float64) { return 12.94 + random.Float64()/10, 77.54 + random.Float64()/10 }
	for i := range 300 {
		lat, lng := somewhere()
		reach := fmt.Sprintf(`"radiusMeters":%d`, 500+random.IntN(7000))
		if size := 0.01 + random.Float64()/12; i%3 == 0 {
			const triangle = `"zone":{"type":"Polygon","coordinates":[[[%[1]f,%[2]f],[%[3]f,%[2]f],[%[4]f,%[5]f],[%[1]f,%[2]f]]]}`
			reach = fmt.Sprintf(triangle, lng-size, lat-size, lng+size, lng, lat+size)
		}
		hours := []string{"24/7", "24/7", "Su 01:00-02:00"}[random.IntN(3)]
		prepSeconds := 60 + random.IntN(30)*random.IntN(300)
		// The name imitates the field that a board fills in.
		body := fmt.Sprintf(`{"name":"R \",\"etaMinutes\":%d","lat":%f,"lng":%f,"prepSeconds":%d,"hours":%q,%s}`,
			i, lat, lng, prepSeconds, hours, reach)
		path := fmt.Sprint("/restaurants/blr.r", i)
		c.as(operator).do("PUT "+path, body).is(200, "")
		if i%5 != 0 {
			c.as(operator).do("PUT "+path+"/menu", martMenu).is(200, "")
		}
	}
	front, settings := bind(t), configs.DefaultRouter()
	settings.Auth = c.config.Auth
	settings.Cells = []configs.Cell{{City: c.config.City, Nodes: []string{c.nodeURL}}}
	settings.Limits = configs.CallerLimits{}
	caching, err := router.New(settings, slog.New(slog.DiscardHandler))
	must(t, err)
	serveOn(t, caching, front)

	app := caller{city: c, url: "http://" + front.Addr().String()}
	asked := 0
	// The node is asked once about each point here, and again unless the router has a board.
	for 2*asked-c.count("browse") < 400 {
		for range 100 {
			lat, lng := somewhere()
			lat += float64(random.IntN(3)) / 20
			extra := []string{"", "", "&limit=7", "&orderable=true"}[random.IntN(4)]
			path := fmt.Sprintf("/restaurants?lat=%f&lng=%f%s", lat, lng, extra)
			got := app.get(path).is(200, "")
			want := app.atNode().get(path)
			if got.body != want.body || got.header.Get("Cache-Control") != want.header.Get("Cache-Control") {
				t.Fatalf("the router: %s\nthe node: %s", got, want)
			}
			asked++
		}
		if asked > 20_000 {
			t.Fatal("the router never answers by itself")
		}
	}
}

func TestRequestsThatComeTogetherGetWhatEachWouldAlone(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.as(operator).do("PUT /couriers/blr.meena/suspension", `{"suspended":true}`).is(200, "")
	type attempt struct {
		app           caller
		request, body string
	}
	var attempts []attempt
	for _, who := range []order.Actor{asha, bala, dosa, mart, kiran, meena, support, {Role: order.Customer, ID: kiran.ID}} {
		for _, app := range []caller{c.as(who), c.as(anyone).bearing(c.token(who, "lis")), c.badCallers(who)["the wrong key"]} {
			for _, path := range []string{id, id + "?stale=true", id + "-2", id + "-9", "4097"} {
				attempts = append(attempts, attempt{app, "GET /orders/" + path, ""})
			}
			for _, body := range []string{
				`{"lat":12.97,"lng":77.59}`, `{"lat":120,"lng":77.59}`, `{"lat":12.97}`, `{"lat":12.97,"lng":77.59,"speed":1}`,
			} {
				attempts = append(attempts,
					attempt{app, "POST /couriers/blr.kiran/position", body},
					attempt{app, "POST /couriers/blr.meena/position", body})
			}
		}
	}
	var together sync.WaitGroup
	replies := make([]reply, len(attempts))
	for i, a := range attempts {
		together.Go(func() { replies[i] = a.app.do(a.request, a.body) })
	}
	together.Wait()
	for i, a := range attempts {
		alone := a.app.atNode().do(a.request, a.body)
		if replies[i].status != alone.status || replies[i].body != alone.body ||
			!strings.EqualFold(replies[i].header.Get("Content-Type"), alone.header.Get("Content-Type")) {
			t.Errorf("together: %s\nalone: %s", replies[i], alone)
		}
	}
}
