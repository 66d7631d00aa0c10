package httpd

import (
	"cmp"
	"strconv"
	"strings"

	"tiffin/cell/relay"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	usualEvents, mostEvents = 100, 1000
	// A page is read in pieces, so that it holds up no apply for long.
	eventsPerRead = 128
)

// FormatMessage is what a node's relay sends.
func FormatMessage(s *raftfsm.State, entry raftfsm.FeedEntry, restaurantID string) relay.Message {
	message := view.Message(s, entry, restaurantID)
	return relay.Message{ID: message.ID, Type: message.Type, Body: serve.Encode(message)}
}

// feedOwner is the restaurant in the path, or "" on a city's route.
func (c *call) feedOwner() (restaurantID string, err error) {
	if c.route.City == api.CityInID {
		return "", nil
	}
	restaurant, err := c.party(order.Restaurant)
	return restaurant.ID, err
}

func checkOwner(v view.Viewer, restaurantID string) error {
	if restaurantID == "" {
		return nil
	}
	return v.State.CheckParty(order.Actor{Role: order.Restaurant, ID: restaurantID})
}

func getFeed(c *call) (any, error) {
	owner, err := c.feedOwner()
	if err != nil {
		return nil, err
	}
	limit, err := serve.Limit(c.http, usualEvents, mostEvents)
	if err != nil {
		return nil, err
	}
	after, err := c.feedStart(owner)
	if err != nil {
		return nil, err
	}
	page := api.Feed{More: true}
	for page.More && len(page.Events) < limit {
		c.node.View(func(s *raftfsm.State) {
			for _, entry := range s.Feed(owner, after, min(limit-len(page.Events), eventsPerRead)) {
				page.Events, after = append(page.Events, view.Message(s, entry, owner)), entry.Position
			}
			page.More = len(s.Feed(owner, after, 1)) > 0
		})
	}
	page.NextCursor = strconv.FormatUint(after, 10)
	return page, nil
}

// feedStart takes the cursor before the time, so that a caller can leave since in as they page.
func (c *call) feedStart(owner string) (after uint64, err error) {
	if err := c.onlyParameters("cursor", "since", "limit", "stale"); err != nil {
		return 0, err
	}
	if after, err = c.feedPosition(cmp.Or(c.query("cursor"), "0")); err != nil {
		return 0, errBadCursor
	}
	var since logtime.Time
	// A + that was not escaped arrives as a space.
	if text := c.query("since"); text != "" {
		if err := since.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+"))); err != nil {
			return 0, refusal.New(refusal.InvalidRequest, "since: %v", err)
		}
	}
	_, err = c.readLatest(func(v view.Viewer) (any, error) {
		if since != 0 && c.query("cursor") == "" {
			after = v.State.PositionBefore(since)
		}
		if stale, _ := c.wantsStale(); !stale && v.State.CheckPosition(after) != nil {
			return nil, v.State.CheckPosition(after)
		}
		return nil, checkOwner(v, owner)
	})
	return after, err
}

// feedPosition reads a cursor, or the id of the last message that a consumer has had.
func (c *call) feedPosition(text string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(text, c.config.City.ID+"-"), 10, 64)
}
