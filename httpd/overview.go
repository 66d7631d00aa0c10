package httpd

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	browsing "tiffin/cell/browse"
	"tiffin/cell/fold"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// How much a city's map shows at most.
const (
	mappedCouriers = 1000
	mappedOrders   = 500
	demandSeconds  = 3600
)

func init() {
	handle(api.ListRestaurants, listRestaurants)
	handle(api.ListCouriers, listCouriers)
	handle(api.GetMap, getMap)
}

// pageOfParties returns one page of the restaurants or couriers whose id or name contains the query parameter q.
func pageOfParties[Party any](
	c *call,
	all func(*state.View) iter.Seq[*Party],
	isRetired func(*Party) bool,
	idAndName func(*Party) (id, name string),
) (page []*Party, nextCursor *string, err error) {
	limit, limitErr := c.limit()
	wantsRetired, retiredErr := c.queryBool("retired")
	if err := cmp.Or(limitErr, retiredErr); err != nil {
		return nil, nil, err
	}
	c.node.View(func(s *state.View) { page = slices.Collect(all(s)) })
	page = slices.DeleteFunc(page, func(party *Party) bool { return isRetired(party) != wantsRetired })

	from := c.query("cursor")
	wanted := fold.Text(c.query("q"))
	page = slices.DeleteFunc(page, func(party *Party) bool {
		id, name := idAndName(party)
		if id < from {
			return true
		}
		return wanted != "" && !strings.Contains(fold.Text(id)+"\n"+fold.Text(name), wanted)
	})
	idOf := func(party *Party) string {
		id, _ := idAndName(party)
		return id
	}
	slices.SortFunc(page, func(a, b *Party) int { return cmp.Compare(idOf(a), idOf(b)) })
	if len(page) > limit {
		return page[:limit], new(idOf(page[limit])), nil
	}
	return page, nil, nil
}

func listRestaurants(c *call, _ api.None) (api.Shops, error) {
	idAndName := func(restaurant *catalog.Restaurant) (string, string) { return restaurant.ID, restaurant.Profile.Name }
	isRetired := func(restaurant *catalog.Restaurant) bool { return restaurant.Access.Retired }
	page, next, err := pageOfParties(c, (*state.View).Restaurants, isRetired, idAndName)
	if err != nil {
		return api.Shops{}, err
	}
	matches := make([]browsing.Match, len(page))
	for i, restaurant := range page {
		matches[i].Restaurant = restaurant
	}
	matches = c.node.Marketplace.FillAvailability(matches, c.node.Marketplace.MomentOf(c.node.Now()))

	shops := api.Shops{NextCursor: next}
	c.view(func(v view.Viewer) {
		for i := range matches {
			shop := api.Shop{Listing: listing(&matches[i]), Location: matches[i].Restaurant.Profile.Location}
			shop.LiveChildren = v.State.KitchenSize(shop.ID)
			shops.Restaurants = append(shops.Restaurants, shop)
		}
	})
	return shops, nil
}

func listCouriers(c *call, _ api.None) (api.Fleet, error) {
	idAndName := func(courier *state.Courier) (string, string) { return courier.ID, courier.Name }
	isRetired := func(courier *state.Courier) bool { return courier.Access.Retired }
	page, next, err := pageOfParties(c, (*state.View).Couriers, isRetired, idAndName)
	if err != nil {
		return api.Fleet{}, err
	}
	fleet := api.Fleet{NextCursor: next}
	c.view(func(v view.Viewer) {
		for _, listed := range page {
			_, online := c.node.Positions.Find(listed.ID, v.Now)
			fleet.Couriers = append(fleet.Couriers, v.Courier(v.State.Courier(listed.ID), online))
		}
	})
	return fleet, nil
}

func getMap(c *call, _ api.None) (api.CityMap, error) {
	centre, err := c.queryPoint()
	if err != nil {
		return api.CityMap{}, err
	}
	ordersByArea, since := c.countRecentOrders()
	reply := api.CityMap{Demand: showDemand(ordersByArea), Since: since}
	online := c.node.Positions.Nearest(centre, mappedCouriers)
	c.view(func(v view.Viewer) {
		for _, seen := range online {
			courier := v.State.Courier(seen.ID)
			if courier == nil {
				continue // A follower may hear of a position before it has applied the entry that adds the courier.
			}
			reply.Couriers = append(reply.Couriers, api.Sighting{
				ID:       courier.ID,
				Name:     courier.Name,
				Status:   v.Courier(courier, true).Status,
				Location: catalog.Location(seen.Point),
			})
		}
	})
	return reply, nil
}

// countRecentOrders counts the newest orders by the area of their address, and returns how far back it went.
func (c *call) countRecentOrders() (byArea map[geoindex.Point]int, since logtime.Time) {
	const ordersPerRead = 50 // Reading holds up applies, so it is done in pieces.
	byArea = map[geoindex.Point]int{}
	since = c.node.Now().Plus(-demandSeconds)
	var next order.ID
	counted := 0
	for {
		var found []*order.Order
		c.node.View(func(s *state.View) { found, next = s.Find(state.Search{}, next, ordersPerRead) })
		recent := slices.DeleteFunc(found, func(o *order.Order) bool { return o.PlacedAt < since })
		for _, o := range recent {
			if !o.AddressErased {
				byArea[geoindex.Area(geoindex.Point(o.Quote.Address.Location))]++
			}
		}
		if next == 0 || len(recent) == 0 {
			return byArea, since
		}
		counted += len(recent)
		if counted >= mappedOrders {
			return byArea, recent[len(recent)-1].PlacedAt
		}
	}
}

func showDemand(ordersByArea map[geoindex.Point]int) []api.Demand {
	var cells []api.Demand
	for area, orders := range ordersByArea {
		id, corners := geoindex.AreaOutline(area)
		demand := api.Demand{Cell: id, Orders: orders}
		for _, corner := range corners {
			demand.Corners = append(demand.Corners, catalog.Location(corner))
		}
		cells = append(cells, demand)
	}
	slices.SortFunc(cells, func(a, b api.Demand) int { return cmp.Compare(a.Cell, b.Cell) })
	return cells
}
