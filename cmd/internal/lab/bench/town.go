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

// town is the restaurants that a workload has put in the city. They come in pairs that stand together, so that one
// cart can have both.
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

func (r *rig) buildTown(ctx context.Context, restaurants int) (*town, error) {
	zone, err := geoindex.ParseZone(r.config.City.BoundaryGeoJSON)
	if err != nil {
		return nil, err
	}
	t := &town{
		rig:      r,
		zone:     zone,
		operator: r.token(order.Operator, "bench"),
		shops:    make([]shop, restaurants+restaurants%2),
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range t.shops {
		at, found := zone.RandomPoint(random)
		if !found {
			return nil, errors.New(r.config.City.Boundary + ": found no point inside it")
		}
		t.shops[i] = (shop{id: t.partyID("shop", i), at: at, prepSeconds: int64(600 + i*37%900)})
		if i%2 == 1 {
			t.shops[i].at = t.shops[i-1].at
		}
	}
	menu := encode(api.NewMenuBody(itemsOf(r.MenuBytes)))
	return t, r.forEach(ctx, len(t.shops), func(conn *connection, i int) error {
		s := &t.shops[i]
		body := api.RestaurantBody{
			Name:         "Bench Kitchen " + strconv.Itoa(i),
			Point:        api.At(s.at.Lat, s.at.Lng),
			RadiusMeters: new(int64(radiusMeters)),
			PrepSeconds:  &s.prepSeconds,
		}
		if i%4 == 0 { // some have hours to be worked out, though all are open
			body.Hours = "Mo-Su 00:00-12:00,12:00-24:00"
		}
		put := request{method: http.MethodPut, path: "/restaurants/" + s.id, token: t.operator, body: encode(body)}
		if _, err := conn.call(put, http.StatusOK); err != nil {
			return err
		}
		put = request{method: http.MethodPut, path: "/restaurants/" + s.id + "/menu", token: t.operator, body: menu}
		reply, err := conn.call(put, http.StatusOK)
		if err != nil {
			return err
		}
		var saved api.Menu
		err = json.Unmarshal(reply, &saved)
		s.menuVersion = saved.MenuVersion
		if i == 0 && err == nil {
			err = t.putFreeCoupon(conn)
		}
		return err
	})
}

func (t *town) putFreeCoupon(conn *connection) error {
	path := "/cities/" + t.config.City.ID + "/coupons/" + freeCoupon
	put := request{method: http.MethodPut, path: path, token: t.operator, body: []byte(`{"percent":100}`)}
	_, err := conn.call(put, http.StatusOK)
	return err
}

func (r *rig) partyID(kind string, number int) string {
	return r.config.City.ID + ".bench-" + kind + "-" + strconv.Itoa(number) + r.suffix
}

func encode(body any) []byte {
	text, _ := json.Marshal(body) // the API's own types always encode
	return text
}

// itemsOf makes a menu of at least that many bytes.
func itemsOf(menuBytes int) (items []catalog.Item) {
	size := 0
	for size < menuBytes || len(items) < linesPerChild {
		item := catalog.Item{
			ID:             "item-" + strconv.Itoa(len(items)),
			Name:           "Margherita pizza, large",
			Price:          500 + int64(len(items)),
			TaxBasisPoints: 500,
			Section:        "Pizzas",
			Description:    "Tomato, mozzarella and basil on a thin base, from the wood oven.",
		}
		items = append(items, item)
		size += len(encode(item)) + len(",")
	}
	return items
}

// near is a point of the city within about two kilometres of another.
func (t *town) near(random *rand.Rand, at geoindex.Point) geoindex.Point {
	const degrees = 0.025
	moved := geoindex.Point{
		Lat: at.Lat + (random.Float64()-0.5)*degrees,
		Lng: at.Lng + (random.Float64()-0.5)*degrees,
	}
	if t.zone.Contains(moved) {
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
		address := &api.Address{Point: api.At(door.Lat, door.Lng), Text: "12 Example Street, third floor, ring twice"}
		cart := api.Cart{Coupon: coupon, Address: address}
		for _, s := range t.shops[first : first+children] {
			for item := range linesPerChild {
				cart.Items = append(cart.Items, api.CartItem{
					RestaurantID: s.id, MenuVersion: s.menuVersion, ItemID: "item-" + strconv.Itoa(item), Quantity: 1,
				})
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

// courier is a registered courier and their token.
type courier struct {
	id, token, positionPath string
	home                    geoindex.Point
}

func (t *town) registerCouriers(ctx context.Context, count int) ([]courier, error) {
	couriers := make([]courier, count)
	return couriers, t.forEach(ctx, count, func(conn *connection, i int) error {
		id := t.partyID("courier", i)
		home, _ := t.zone.RandomPoint(rand.New(rand.NewPCG(3, uint64(i))))
		couriers[i] = courier{
			id:           id,
			token:        t.token(order.Courier, id),
			positionPath: "/couriers/" + id + "/position",
			home:         home,
		}
		body := fmt.Appendf(nil, `{"name":"Courier %d"}`, i)
		put := request{method: http.MethodPut, path: "/couriers/" + id, token: t.operator, body: body}
		_, err := conn.call(put, http.StatusOK)
		return err
	})
}

// report makes the request that reports a position. It appends the JSON to body, which may be nil.
func (c *courier) report(body []byte, at geoindex.Point) request {
	body = strconv.AppendFloat(append(body, `{"lat":`...), at.Lat, 'f', 6, 64)
	body = strconv.AppendFloat(append(body, `,"lng":`...), at.Lng, 'f', 6, 64)
	return request{method: http.MethodPost, path: c.positionPath, token: c.token, body: append(body, '}')}
}
