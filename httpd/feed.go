package httpd

import (
	"cmp"
	"strconv"
	"strings"

	"tiffin/cell/relay"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// A page is read in pieces of this many events, so that the state's read lock never delays an apply for long.
const eventsPerRead = 128

func init() {
	handle(api.GetFeed, getFeed)
	handle(api.GetRestaurantFeed, getFeed)
}

// MessageFormat returns what turns an entry of a city's feed into the message that a node's relay sends.
func MessageFormat(city *configs.City) relay.Format {
	money := city.MoneyStyle()
	return func(s *state.View, entry state.FeedEntry, restaurantID string) relay.Message {
		message := view.Message(s, money, entry, restaurantID)
		return relay.Message{ID: message.ID, Type: message.Type, Body: serve.Encode(message)}
	}
}

// feedOwner returns the restaurant that the path names, or "" for the city's own feed and consumers.
func (c *call) feedOwner() (restaurantID string, err error) {
	if c.route.City == api.CityInID {
		return "", nil
	}
	restaurant, err := c.authorisedParty(order.Restaurant)
	return restaurant.ID, err
}

func checkFeedOwner(v view.Viewer, restaurantID string) error {
	if restaurantID == "" {
		return nil
	}
	return v.State.CheckParty(order.Actor{Role: order.Restaurant, ID: restaurantID})
}

func getFeed(c *call, _ api.None) (api.Feed, error) {
	owner, err := c.feedOwner()
	if err != nil {
		return api.Feed{}, err
	}
	limit, err := c.limit()
	if err != nil {
		return api.Feed{}, err
	}
	after, err := c.feedStart(owner)
	if err != nil {
		return api.Feed{}, err
	}
	page := api.Feed{More: true}
	for page.More && len(page.Events) < limit {
		c.node.View(func(s *state.View) {
			for _, entry := range s.Feed(owner, after, min(limit-len(page.Events), eventsPerRead)) {
				page.Events = append(page.Events, view.Message(s, c.config.City.MoneyStyle(), entry, owner))
				after = entry.Position
			}
			page.More = len(s.Feed(owner, after, 1)) > 0
		})
	}
	page.NextCursor = strconv.FormatUint(after, 10)
	return page, nil
}

// feedStart returns the position after which a page starts. The cursor takes precedence over the time, so that a
// caller can leave since in the URL while paging.
func (c *call) feedStart(owner string) (uint64, error) {
	cursor := c.query("cursor")
	after, err := c.feedPosition(cmp.Or(cursor, "0"))
	if err != nil {
		return 0, errBadCursor
	}
	since, err := c.queryTime("since", 0)
	if err != nil {
		return 0, err
	}
	return readLatest(c, func(v view.Viewer) (uint64, error) {
		if since != 0 && cursor == "" {
			after = v.State.PositionBefore(since)
		}
		// A replica that is behind cannot tell whether a position exists.
		if stale, _ := c.wantsStale(); !stale {
			if err := v.State.CheckPosition(after); err != nil {
				return 0, err
			}
		}
		return after, checkFeedOwner(v, owner)
	})
}

// feedPosition reads a cursor, or the id of the last message that a consumer has received.
func (c *call) feedPosition(text string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(text, c.config.City.ID+"-"), 10, 64)
}
