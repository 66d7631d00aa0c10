package httpd

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/cell"
	browsing "tiffin/cell/browse"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const (
	usualSlots, mostSlots = 48, 1000
)

var errBadCursor = refusal.New(refusal.InvalidRequest, "cursor: must be the nextCursor of an earlier page")

func parseListPlace(cursor string) (place api.ListPlace, err error) {
	if cursor == "" {
		return place, nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(cursor)
	if _, _ = fmt.Sscan(string(text), (*int64)(&place.At), &place.Present, &place.Closed, &place.Minutes, &place.ID); place.String() != cursor || new(logtime.Time).UnmarshalText([]byte(place.At.String())) != nil {
		return place, errBadCursor
	}
	return place, nil
}

// queryTime is now if the parameter is absent.
func (c *call) queryTime(name string) (at logtime.Time, err error) {
	text := c.query(name)
	if text == "" {
		return c.node.Now(), nil
	}
	// A + that was not escaped arrives as a space.
	if err := at.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+"))); err != nil {
		return 0, refusal.New(refusal.InvalidRequest, "%s: %v", name, err)
	}
	return at, nil
}

func browse(c *call) (any, error) {
	point, pointErr := api.ParseLocation(c.query("lat"), c.query("lng"))
	limit, limitErr := serve.Limit(c.http, api.UsualListings, api.MostListings)
	from, cursorErr := parseListPlace(c.query("cursor"))
	at, atErr := c.queryTime("at")
	if err := cmp.Or(pointErr, limitErr, cursorErr, atErr); err != nil {
		return nil, err
	}
	when := cmp.Or(cell.Moment{At: from.At, Present: from.Present}, c.node.MomentOf(at))
	matches := c.node.Browse(point, when)
	if c.query("orderable") == "true" {
		matches = slices.DeleteFunc(matches, func(m browsing.Match) bool { return !m.Orderable() })
	}
	first, _ := slices.BinarySearchFunc(matches, browsing.Rank{Closed: from.Closed, Minutes: from.Minutes, ID: from.ID}, browsing.Match.Compare)
	matches = matches[first:]

	var page api.Listings
	if len(matches) > limit {
		next := matches[limit].Rank
		page.NextCursor, matches = new(api.ListPlace{At: when.At, Present: when.Present, Closed: next.Closed, Minutes: next.Minutes, ID: next.ID}.String()), matches[:limit]
	}
	for i := range matches {
		page.Restaurants = append(page.Restaurants, listing(&matches[i]))
	}
	c.http.Response.Header.Set(fasthttp.HeaderCacheControl, api.BrowseCaching)
	return page, nil
}

func listing(match *browsing.Match) api.Listing {
	restaurant := match.Restaurant
	return api.Listing{
		ID: restaurant.ID, Name: restaurant.Profile.Name, Kind: restaurant.Profile.Kind, MenuVersion: restaurant.MenuVersion,
		ETAMinutes: match.Minutes, Open: !match.Closed, Busy: match.Busy, Paused: match.Paused, Orderable: match.Orderable(),
	}
}

func (c *call) restaurant() (*catalog.Restaurant, error) {
	id := c.param("id")
	found, err := c.readReplica(func(v view.Viewer) (any, error) {
		if restaurant := v.State.Restaurant(id); restaurant != nil {
			return restaurant, nil
		}
		return nil, raftfsm.NoRestaurant("id", id)
	})
	restaurant, _ := found.(*catalog.Restaurant)
	return restaurant, err
}

func getRestaurant(c *call) (any, error) {
	at, err := c.queryTime("at")
	if err != nil {
		return nil, err
	}
	restaurant, err := c.restaurant()
	if err != nil {
		return nil, err
	}
	match := c.node.Rate([]browsing.Match{{Restaurant: restaurant}}, c.node.MomentOf(at))[0]
	card := api.Restaurant{Listing: listing(&match), Premises: view.Premises(&restaurant.Profile), UnavailableItems: restaurant.Unavailable(at)}
	if restaurant.Pause.HoldsAt(at) {
		card.Pause = &restaurant.Pause
	}
	if next, opens := c.node.NextChange(restaurant, at); opens {
		card.OpensAt = next
	} else {
		card.ClosesAt = next
	}
	return card, nil
}

func listSlots(c *call) (any, error) {
	limit, limitErr := serve.Limit(c.http, usualSlots, mostSlots)
	from, fromErr := c.queryTime("from")
	point, pointErr := api.ParseLocation(c.query("lat"), c.query("lng"))
	if err := cmp.Or(pointErr, limitErr, fromErr); err != nil {
		return nil, err
	}
	restaurant, err := c.restaurant()
	if err != nil {
		return nil, err
	}
	var page api.Slots
	for _, slot := range c.node.Slots(restaurant, point, from, limit) {
		page.Slots = append(page.Slots, api.Slot{StartsAt: slot.Start, EndsAt: slot.End, Free: slot.Free})
	}
	return page, nil
}

func getMenu(c *call) (any, error) {
	id := c.param("id")
	version, _ := strconv.Atoi(c.param("version"))
	menu, err := c.readReplica(func(v view.Viewer) (any, error) {
		if menu := v.Menu(id, version); menu != nil {
			return menu, nil
		} else if v.State.Restaurant(id) == nil {
			return nil, raftfsm.NoRestaurant("id", id)
		}
		return nil, refusal.New(refusal.NotFound, "version: %s has no menu %.40q", id, c.param("version"))
	})
	if err != nil {
		return nil, err
	}
	serve.Reply(c.http, http.StatusOK, menu)
	c.http.Response.Header.Set(fasthttp.HeaderCacheControl, "public, max-age=31536000, immutable")
	digest := sha256.Sum256(c.http.Response.Body())
	serve.Tag(c.http, fmt.Sprintf(`"%x"`, digest[:12]), string(c.http.Request.Header.Peek(fasthttp.HeaderIfNoneMatch)))
	return nil, nil
}
