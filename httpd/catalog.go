package httpd

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	browsing "tiffin/cell/browse"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const usualListings, mostListings = 50, 200

func browse(c *call) (any, error) {
	point, err := api.ParseLocation(c.query("lat"), c.query("lng"))
	if err != nil {
		return nil, err
	}
	limit, err := serve.Limit(c.http, usualListings, mostListings)
	if err != nil {
		return nil, err
	}
	from, err := parseRank(c.query("cursor"))
	if err != nil {
		return nil, err
	}
	if at := c.query("at"); at != "" {
		if err := new(logtime.Time).UnmarshalText([]byte(at)); err != nil {
			return nil, refusal.New(refusal.InvalidRequest, "at: %v", err)
		}
	}
	matches := c.node.Browse(point)
	first, _ := slices.BinarySearchFunc(matches, from, browsing.Match.Compare)
	matches = matches[first:]

	var page api.Listings
	if len(matches) > limit {
		page.NextCursor, matches = new(formatRank(matches[limit].Rank)), matches[:limit]
	}
	return c.look(func(v view.Viewer) (any, error) {
		for _, match := range matches {
			page.Restaurants = append(page.Restaurants, v.Listing(match.Restaurant, match.Minutes))
		}
		return page, nil
	})
}

func formatRank(rank browsing.Rank) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %s", rank.Minutes, rank.ID))
}

func parseRank(cursor string) (rank browsing.Rank, err error) {
	if cursor == "" {
		return rank, nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(cursor)
	if _, _ = fmt.Sscan(string(text), &rank.Minutes, &rank.ID); formatRank(rank) != cursor {
		return rank, errBadCursor
	}
	return rank, nil
}

var errBadCursor = refusal.New(refusal.InvalidRequest, "cursor: must be the nextCursor of an earlier page")

func getRestaurant(c *call) (any, error) {
	id := c.param("id")
	return c.readReplica(func(v view.Viewer) (any, error) {
		restaurant := v.State.Restaurant(id)
		if restaurant == nil {
			return nil, raftfsm.NoRestaurant("id", id)
		}
		return v.Restaurant(restaurant), nil
	})
}

func getMenu(c *call) (any, error) {
	id := c.param("id")
	version, _ := strconv.Atoi(c.param("version"))
	return c.readReplica(func(v view.Viewer) (any, error) {
		if menu := v.Menu(id, version); menu != nil {
			return menu, nil
		} else if v.State.Restaurant(id) == nil {
			return nil, raftfsm.NoRestaurant("id", id)
		}
		return nil, refusal.New(refusal.NotFound, "version: %s has no menu %.40q", id, c.param("version"))
	})
}

func putRestaurant(c *call) (any, error) {
	var body api.RestaurantBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	profile, err := body.Profile()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.PutRestaurant{ID: c.param("id"), Profile: profile})
	if err != nil {
		return nil, err
	}
	return view.SavedRestaurant(outcome.Restaurant), nil
}

func putMenu(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	var body api.MenuBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	items, err := body.Priced()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.PutMenu{RestaurantID: restaurant.ID, Items: items})
	return api.Published{MenuVersion: outcome.MenuVersion}, err
}

func putAvailability(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	var body api.Availability
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Available == nil {
		return nil, refusal.New(refusal.InvalidRequest, "available: is required")
	}
	_, err = c.submit(&raftfsm.SetAvailability{RestaurantID: restaurant.ID, ItemID: c.param("itemId"), Available: *body.Available, Until: body.Until})
	return body, err
}
