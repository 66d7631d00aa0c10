package httpd

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	browsing "tiffin/cell/browse"
	"tiffin/cell/marketplace"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.Browse, browse)
	handle(api.GetRestaurant, getRestaurant)
	handle(api.ListSlots, listSlots)
	handle(api.GetMenu, getMenu)
}

func parseListPlace(cursor string) (api.BrowseCursor, error) {
	var place api.BrowseCursor
	if cursor == "" {
		return place, nil
	}
	// Errors are ignored because the cursor is valid only if encoding the result gives the same text again.
	text, _ := base64.RawURLEncoding.DecodeString(cursor)
	_, _ = fmt.Sscan(string(text), (*int64)(&place.At), &place.Present, &place.Closed, &place.Minutes, &place.ID)
	if place.String() != cursor {
		return place, errBadCursor
	}
	// The time must be one that the query parameter at would accept.
	var at logtime.Time
	if at.UnmarshalText([]byte(place.At.String())) != nil {
		return place, errBadCursor
	}
	return place, nil
}

func browse(c *call, _ api.None) (api.Listings, error) {
	point, pointErr := c.queryPoint()
	limit, limitErr := c.limit()
	from, cursorErr := parseListPlace(c.query("cursor"))
	at, atErr := c.queryTime("at", c.node.Now())
	if err := cmp.Or(pointErr, limitErr, cursorErr, atErr); err != nil {
		return api.Listings{}, err
	}
	when := cmp.Or(marketplace.Moment{At: from.At, Present: from.Present}, c.node.Marketplace.MomentOf(at))
	matches := c.node.Marketplace.Browse(point, when)
	if c.query("orderable") == "true" {
		matches = slices.DeleteFunc(matches, func(m browsing.Match) bool { return !m.Orderable() })
	}
	firstRank := browsing.Rank{Closed: from.Closed, Minutes: from.Minutes, ID: from.ID}
	first, _ := slices.BinarySearchFunc(matches, firstRank, browsing.Match.Compare)
	matches = matches[first:]

	var page api.Listings
	if len(matches) > limit {
		next := matches[limit].Rank
		place := api.BrowseCursor{At: when.At, Present: when.Present, Closed: next.Closed, Minutes: next.Minutes, ID: next.ID}
		page.NextCursor = new(place.String())
		matches = matches[:limit]
	}
	for i := range matches {
		page.Restaurants = append(page.Restaurants, listing(&matches[i]))
	}
	return page, nil
}

func listing(match *browsing.Match) api.Listing {
	restaurant := match.Restaurant
	return api.Listing{
		ID:          restaurant.ID,
		Name:        restaurant.Profile.Name,
		Kind:        restaurant.Profile.Kind,
		ImageURL:    restaurant.Profile.ImageURL,
		MenuVersion: restaurant.MenuVersion,
		ETAMinutes:  match.Minutes,
		Open:        !match.Closed,
		Busy:        match.Busy,
		Paused:      match.Paused,
		Orderable:   match.Orderable(),
	}
}

// restaurant returns the restaurant that the path names.
func (c *call) restaurant() (*catalog.Restaurant, error) {
	id := c.param("id")
	return readReplica(c, func(v view.Viewer) (*catalog.Restaurant, error) {
		if restaurant := v.State.Restaurant(id); restaurant != nil {
			return restaurant, nil
		}
		return nil, state.NoRestaurant("id", id)
	})
}

func getRestaurant(c *call, _ api.None) (api.Restaurant, error) {
	at, err := c.queryTime("at", c.node.Now())
	if err != nil {
		return api.Restaurant{}, err
	}
	restaurant, err := c.restaurant()
	if err != nil {
		return api.Restaurant{}, err
	}
	match := c.node.Marketplace.FillAvailability([]browsing.Match{{Restaurant: restaurant}}, c.node.Marketplace.MomentOf(at))[0]
	shown := api.Restaurant{
		Listing:          listing(&match),
		Premises:         view.Premises(&restaurant.Profile),
		UnavailableItems: restaurant.Unavailable(at),
		Retired:          restaurant.Access.Retired,
	}
	if restaurant.Pause.HoldsAt(at) {
		shown.Pause = &restaurant.Pause
	}
	if next, opens := c.node.Marketplace.NextChange(restaurant, at); opens {
		shown.OpensAt = next
	} else {
		shown.ClosesAt = next
	}
	return shown, nil
}

func listSlots(c *call, _ api.None) (api.Slots, error) {
	limit, limitErr := c.limit()
	from, fromErr := c.queryTime("from", c.node.Now())
	point, pointErr := c.queryPoint()
	if err := cmp.Or(pointErr, limitErr, fromErr); err != nil {
		return api.Slots{}, err
	}
	restaurant, err := c.restaurant()
	if err != nil {
		return api.Slots{}, err
	}
	var page api.Slots
	for _, slot := range c.node.Marketplace.Slots(restaurant, point, from, limit) {
		page.Slots = append(page.Slots, api.Slot{StartsAt: slot.Start, EndsAt: slot.End, Free: slot.Free})
	}
	return page, nil
}

func getMenu(c *call, _ api.None) (api.Menu, error) {
	id := c.param("id")
	version, _ := strconv.Atoi(c.param("version")) // A malformed version is treated as one that does not exist.
	return readReplica(c, func(v view.Viewer) (api.Menu, error) {
		if menu := v.Menu(id, version); menu != nil {
			return *menu, nil
		}
		if v.State.Restaurant(id) == nil {
			return api.Menu{}, state.NoRestaurant("id", id)
		}
		return api.Menu{}, refusal.New(refusal.NotFound, "version: %s has no menu %.40q", id, c.param("version"))
	})
}
