package httpd

import (
	"cmp"
	"strings"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// searchTime is how long a search may run before it returns a short page. It is well below a router's timeout for one attempt.
const searchTime = 500 * time.Millisecond

func init() {
	handle(api.SearchOrders, searchOrders)
}

// findOrders returns one page of a search, newest first.
func (c *call) findOrders(search state.Search) (api.Orders, error) {
	limit, limitErr := c.limit()
	cursor, cursorErr := c.numberCursor()
	if err := cmp.Or(limitErr, cursorErr); err != nil {
		return api.Orders{}, err
	}
	if err := c.catchUp(); err != nil {
		return api.Orders{}, err
	}
	var page api.Orders
	next := order.ID(cursor)
	findSome := func(v view.Viewer) {
		var found []*order.Order
		found, next = v.State.Find(search, next, limit-len(page.Orders))
		for _, o := range found {
			page.Orders = append(page.Orders, v.Order(o))
		}
	}
	c.view(findSome)
	began := time.Now()
	for next != 0 && len(page.Orders) < limit && time.Since(began) < searchTime {
		c.view(findSome)
	}
	page.NextCursor = formatNumberCursor(uint64(next))
	return page, nil
}

func searchOrders(c *call, _ api.None) (api.Found[api.Order], error) {
	search, err := c.parseSearch()
	if err != nil {
		return api.Found[api.Order]{}, err
	}
	page, err := c.findOrders(search)
	return api.Found[api.Order]{Orders: page.Orders, NextCursor: page.NextCursor}, err
}

func (c *call) parseSearch() (search state.Search, err error) {
	var checker refusal.Checker
	flag := strings.ToLower(c.query("flag"))
	command.CheckFlag(&checker, flag)
	flagged, flaggedErr := c.queryBool("flagged")
	stuck, stuckErr := c.queryBool("stuck")
	live, liveErr := c.queryBool("live")
	if err := cmp.Or(checker.Err(), flaggedErr, stuckErr, liveErr); err != nil {
		return search, err
	}
	// The lists are added in order of their likely length, shortest first.
	for _, role := range []order.Role{order.Customer, order.Courier, order.Restaurant} {
		if id := c.query(role.String() + "Id"); id != "" {
			search.Lists = append(search.Lists, state.OrdersOf(order.Actor{Role: role, ID: id}))
		}
	}
	if flagged || flag != "" {
		search.Lists = append(search.Lists, state.FlaggedOrders)
	}
	now := c.node.Now()
	search.Live = live || stuck
	ticket := strings.TrimPrefix(strings.TrimSpace(c.query("ticket")), "#")
	search.Wants = func(o *order.Order) bool {
		if flag != "" && !o.Flagged(flag) || ticket != "" && !hasTicket(o, ticket) {
			return false
		}
		return !stuck || o.Stuck(now)
	}
	return search, nil
}

func hasTicket(o *order.Order, ticket string) bool {
	for id := range o.All {
		if o.Ticket(id.Seq) == ticket {
			return true
		}
	}
	return false
}
