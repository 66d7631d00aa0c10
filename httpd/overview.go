package httpd

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	browsing "tiffin/cell/browse"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	usualParties, mostParties = 100, 1000

	mappedCouriers = 1000
	mappedOrders   = 500
	demandSeconds  = 3600
)

// pageOf is one page of restaurants or couriers whose id or name contains the parameter q.
func pageOf[Party any](c *call, all func(*raftfsm.State) iter.Seq[*Party], label func(*Party) (id, name string)) (page []*Party, next *string, err error) {
	limit, limitErr := serve.Limit(c.http, usualParties, mostParties)
	if err := cmp.Or(c.onlyParameters("q", "cursor", "limit"), limitErr); err != nil {
		return nil, nil, err
	}
	c.node.View(func(s *raftfsm.State) { page = slices.Collect(all(s)) })
	idOf := func(party *Party) string {
		id, _ := label(party)
		return id
	}
	from, wanted := c.query("cursor"), strings.ToLower(strings.TrimSpace(c.query("q")))
	page = slices.DeleteFunc(page, func(party *Party) bool {
		id, name := label(party)
		return id < from || wanted != "" && !strings.Contains(strings.ToLower(id+"\n"+name), wanted)
	})
	slices.SortFunc(page, func(a, b *Party) int { return cmp.Compare(idOf(a), idOf(b)) })
	if len(page) > limit {
		return page[:limit], new(idOf(page[limit])), nil
	}
	return page, nil, nil
}

func listRestaurants(c *call) (any, error) {
	page, next, err := pageOf(c, (*raftfsm.State).Restaurants, func(r *catalog.Restaurant) (string, string) { return r.ID, r.Profile.Name })
	if err != nil {
		return nil, err
	}
	matches := make([]browsing.Match, len(page))
	for i, restaurant := range page {
		matches[i].Restaurant = restaurant
	}
	matches = c.node.Rate(matches, c.node.MomentOf(c.node.Now()))
	return c.look(func(v view.Viewer) (any, error) {
		shops := api.Shops{NextCursor: next}
		for i := range matches {
			shop := api.Shop{Listing: listing(&matches[i]), Location: matches[i].Restaurant.Profile.Location}
			for range v.State.Kitchen(shop.ID) {
				shop.LiveChildren++
			}
			shops.Restaurants = append(shops.Restaurants, shop)
		}
		return shops, nil
	})
}

func listCouriers(c *call) (any, error) {
	page, next, err := pageOf(c, (*raftfsm.State).Couriers, func(courier *raftfsm.Courier) (string, string) { return courier.ID, courier.Name })
	if err != nil {
		return nil, err
	}
	return c.look(func(v view.Viewer) (any, error) {
		fleet := api.Fleet{NextCursor: next}
		for _, listed := range page {
			_, online := c.node.Position(listed.ID, v.Now)
			fleet.Couriers = append(fleet.Couriers, v.Courier(v.State.Courier(listed.ID), online))
		}
		return fleet, nil
	})
}

func getMap(c *call) (any, error) {
	centre, err := api.ParseLocation(c.query("lat"), c.query("lng"))
	if err != nil {
		return nil, err
	}
	var reply api.CityMap
	reply.Demand, reply.Since = c.demand()
	online := c.node.Nearest(centre, mappedCouriers)
	return c.look(func(v view.Viewer) (any, error) {
		for _, seen := range online {
			// A follower may hear of a position before it has applied the courier.
			if courier := v.State.Courier(seen.ID); courier != nil {
				reply.Couriers = append(reply.Couriers, api.Sighting{ID: courier.ID, Name: courier.Name, Status: v.Courier(courier, true).Status, Location: catalog.Location(seen.Point)})
			}
		}
		return reply, nil
	})
}

// demand counts the newest orders by the area of their doors.
func (c *call) demand() (cells []api.Demand, since logtime.Time) {
	const ordersAtATime = 50 // since reading holds up applies
	since = c.node.Now().Plus(-demandSeconds)
	areas := map[geoindex.Point]int{}
	for from, read, done := order.ID(0), 0, false; !done; {
		var found []*order.Order
		c.node.View(func(s *raftfsm.State) { found, from = s.Find(raftfsm.Search{}, from, ordersAtATime) })
		recent := slices.DeleteFunc(found, func(o *order.Order) bool { return o.PlacedAt < since })
		for _, o := range recent {
			if !o.AddressErased {
				areas[geoindex.Area(geoindex.Point(o.Quote.Address.Location))]++
			}
		}
		read += len(recent)
		if done = from == 0 || len(recent) == 0; !done && read >= mappedOrders {
			since, done = recent[len(recent)-1].PlacedAt, true
		}
	}
	for area, orders := range areas {
		id, corners := geoindex.AreaOutline(area)
		cell := api.Demand{Cell: id, Orders: orders}
		for _, corner := range corners {
			cell.Corners = append(cell.Corners, catalog.Location(corner))
		}
		cells = append(cells, cell)
	}
	slices.SortFunc(cells, func(a, b api.Demand) int { return cmp.Compare(a.Cell, b.Cell) })
	return cells, since
}
