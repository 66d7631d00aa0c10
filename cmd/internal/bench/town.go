package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

const (
	radiusMeters  = 5000
	linesPerChild = 5
	freeCoupon    = "BENCH-FREE"
)

// town is the restaurants that a workload has put in the city. They come in pairs that stand together, so that one cart can have both.
type town struct {
	*rig
	zone     *geoindex.Zone
	operator string // a token
	shops    []shop
}

type shop struct {
	id          string
	at          geoindex.Point
	prepSeconds int64
	menuVersion int
}

func (r *rig) build(ctx context.Context, restaurants int) (*town, error) {
	zone, err := geoindex.ParseZone(r.config.City.BoundaryGeoJSON)
	if err != nil {
		return nil, err
	}
	t := &town{rig: r, zone: zone, operator: r.token(order.Operator, "bench"), shops: make([]shop, restaurants+restaurants%2)}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range t.shops {
		at, found := zone.RandomPoint(random)
		if !found {
			return nil, errors.New(r.config.City.Boundary + ": found no point inside it")
		}
		if t.shops[i] = (shop{id: t.partyID("shop", i), at: at, prepSeconds: int64(600 + i*37%900)}); i%2 == 1 {
			t.shops[i].at = t.shops[i-1].at
		}
	}
	menu := encode(api.NewMenuBody(itemsOf(r.MenuBytes)))
	return t, r.each(ctx, len(t.shops), func(l *line, i int) error {
		s := &t.shops[i]
		body := api.RestaurantBody{Name: "Bench Kitchen " + strconv.Itoa(i), Point: api.At(s.at.Lat, s.at.Lng), RadiusMeters: new(int64(radiusMeters)), PrepSeconds: &s.prepSeconds}
		if i%4 == 0 { // some have hours to be worked out, though all are open
			body.Hours = "Mo-Su 00:00-12:00,12:00-24:00"
		}
		if _, err := l.call(request{method: http.MethodPut, path: "/restaurants/" + s.id, token: t.operator, body: encode(body)}, http.StatusOK); err != nil {
			return err
		}
		reply, err := l.call(request{method: http.MethodPut, path: "/restaurants/" + s.id + "/menu", token: t.operator, body: menu}, http.StatusOK)
		if err != nil {
			return err
		}
		var saved api.Menu
		err = json.Unmarshal(reply, &saved)
		if s.menuVersion = saved.MenuVersion; i == 0 && err == nil {
			_, err = l.call(request{method: http.MethodPut, path: "/cities/" + r.config.City.ID + "/coupons/" + freeCoupon, token: t.operator, body: []byte(`{"percent":100}`)}, http.StatusOK)
		}
		return err
	})
}

func (r *rig) partyID(kind string, number int) string {
	return r.config.City.ID + ".bench-" + kind + "-" + strconv.Itoa(number) + r.suffix
}

func encode(body any) []byte {
	text, _ := json.Marshal(body) // the API's own types
	return text
}

func itemsOf(menuBytes int) (items []catalog.Item) {
	for size := 0; size < menuBytes || len(items) < linesPerChild; size += len(encode(items[len(items)-1])) + 1 {
		items = append(items, catalog.Item{
			ID: "item-" + strconv.Itoa(len(items)), Name: "Margherita pizza, large", Price: 500 + int64(len(items)), TaxBasisPoints: 500,
			Section: "Pizzas", Description: "Tomato, mozzarella and basil on a thin base, from the wood oven.",
		})
	}
	return items
}

// near is a point of the city within about two kilometres of another.
func (t *town) near(random *rand.Rand, at geoindex.Point) geoindex.Point {
	const degrees = 0.025
	if moved := (geoindex.Point{Lat: at.Lat + (random.Float64()-0.5)*degrees, Lng: at.Lng + (random.Float64()-0.5)*degrees}); t.zone.Contains(moved) {
		return moved
	}
	return at
}

// checkouts makes bodies for POST /orders, with five lines from each of one or two restaurants.
func (t *town) checkouts(children int, coupon string) [][]byte {
	random := rand.New(rand.NewPCG(2, uint64(children)))
	bodies := make([][]byte, max(4096, len(t.shops)))
	for i := range bodies {
		first := i * children % len(t.shops)
		door := t.near(random, t.shops[first].at)
		cart := api.Cart{Coupon: coupon, Address: &api.Address{Point: api.At(door.Lat, door.Lng), Text: "12 Example Street, third floor, ring twice"}}
		for _, s := range t.shops[first : first+children] {
			for item := range linesPerChild {
				cart.Items = append(cart.Items, api.CartItem{RestaurantID: s.id, MenuVersion: s.menuVersion, ItemID: "item-" + strconv.Itoa(item), Quantity: 1})
			}
		}
		bodies[i] = encode(api.Checkout{Cart: cart, PaymentMethodID: "pm_card_visa"})
	}
	return bodies
}

func (r *rig) customers(count int) []string {
	tokens := make([]string, count)
	for i := range tokens {
		tokens[i] = r.token(order.Customer, "bench-customer-"+strconv.Itoa(i))
	}
	return tokens
}

// courier is one that has been registered.
type courier struct {
	id, token, positionPath string
	home                    geoindex.Point
}

func (t *town) hire(ctx context.Context, count int) ([]courier, error) {
	couriers := make([]courier, count)
	return couriers, t.each(ctx, count, func(l *line, i int) error {
		id := t.partyID("courier", i)
		home, _ := t.zone.RandomPoint(rand.New(rand.NewPCG(3, uint64(i))))
		couriers[i] = courier{id: id, token: t.token(order.Courier, id), positionPath: "/couriers/" + id + "/position", home: home}
		_, err := l.call(request{method: http.MethodPut, path: "/couriers/" + id, token: t.operator, body: fmt.Appendf(nil, `{"name":"Courier %d"}`, i)}, http.StatusOK)
		return err
	})
}

func (c *courier) report(body []byte, at geoindex.Point) request {
	body = strconv.AppendFloat(append(body, `{"lat":`...), at.Lat, 'f', 6, 64)
	body = strconv.AppendFloat(append(body, `,"lng":`...), at.Lng, 'f', 6, 64)
	return request{method: http.MethodPost, path: c.positionPath, token: c.token, body: append(body, '}')}
}
