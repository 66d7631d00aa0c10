package httpd

import (
	"cmp"
	"strings"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// searchTime is how long a search may go on before it gives a short page. It is well within a router's attempt.
const searchTime = 500 * time.Millisecond

// findOrders gives one page of a search, newest first.
func (c *call) findOrders(search raftfsm.Search) (page api.Orders, err error) {
	limit, err := serve.Limit(c.http, api.UsualOrders, api.MostOrders)
	if err != nil {
		return page, err
	}
	cursor, err := c.numberCursor()
	if err != nil {
		return page, err
	}
	next := order.ID(cursor)
	step := func(v view.Viewer) (any, error) {
		var found []*order.Order
		found, next = v.State.Find(search, next, limit-len(page.Orders))
		for _, o := range found {
			page.Orders = append(page.Orders, v.Order(o))
		}
		return nil, nil
	}
	_, err = c.readLatest(step)
	for began := time.Now(); err == nil && next != 0 && len(page.Orders) < limit && time.Since(began) < searchTime; {
		_, err = c.look(step)
	}
	page.NextCursor = formatNumberCursor(uint64(next))
	return page, err
}

func searchOrders(c *call) (any, error) {
	search, err := c.search()
	if err != nil {
		return nil, err
	}
	page, err := c.findOrders(search)
	return api.Found[api.Order]{Orders: page.Orders, NextCursor: page.NextCursor}, err
}

func (c *call) search() (search raftfsm.Search, err error) {
	unknown := c.onlyParameters("customerId", "restaurantId", "courierId", "flagged", "flag", "stuck", "live", "city", "cursor", "limit", "stale")
	var checker refusal.Checker
	flag := strings.ToLower(c.query("flag"))
	raftfsm.CheckFlag(&checker, flag)
	flagged, flaggedErr := c.truth("flagged")
	stuck, stuckErr := c.truth("stuck")
	live, liveErr := c.truth("live")
	if err := cmp.Or(unknown, checker.Err(), flaggedErr, stuckErr, liveErr); err != nil {
		return search, err
	}
	// The shortest first.
	for _, role := range []order.Role{order.Customer, order.Courier, order.Restaurant} {
		if id := c.query(role.String() + "Id"); id != "" {
			search.Lists = append(search.Lists, raftfsm.OrdersOf(order.Actor{Role: role, ID: id}))
		}
	}
	if flagged || flag != "" {
		search.Lists = append(search.Lists, raftfsm.FlaggedOrders)
	}
	now := c.node.Now()
	search.Live = live || stuck
	search.Wants = func(o *order.Order) bool { return (flag == "" || o.Flagged(flag)) && (!stuck || o.Stuck(now)) }
	return search, nil
}

func addNote(c *call) (any, error) {
	var body api.NoteBody
	id, err := c.decodeForOrder(&body)
	if err != nil {
		return nil, err
	}
	return c.intervene(&raftfsm.AddNote{ID: id, Text: body.Text})
}

func clearFlag(c *call) (any, error) {
	var body api.ClearFlagBody
	id, err := c.decodeForOrder(&body)
	if err != nil {
		return nil, err
	}
	return c.intervene(&raftfsm.ClearFlag{ID: id, Flag: strings.ToLower(body.Flag), Reason: body.Reason})
}

func force(c *call) (any, error) {
	var body api.ForceBody
	id, err := c.decodeForOrder(&body)
	if err != nil {
		return nil, err
	}
	forcing, err := order.ParseForcing(body.State, body.Fault)
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.Force{ID: id, Forcing: forcing, Reason: body.Reason})
	if err != nil {
		return nil, err
	}
	if forcing.Fault != "" { // the reply then says what is refunded
		return view.Acted(order.Cancel, outcome.Acted), nil
	}
	return view.Acted(0, outcome.Acted), nil
}

func (c *call) intervene(command raftfsm.Command) (any, error) {
	outcome, err := c.submit(command)
	if err != nil {
		return nil, err
	}
	return view.Acted(0, outcome.Acted), nil
}
