package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func quote(c *call) (any, error) {
	var body api.Cart
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	cart, err := body.Checked()
	if err != nil {
		return nil, err
	}
	return c.submitQuote(&raftfsm.MakeQuote{Cart: *cart})
}

func (c *call) submitQuote(command raftfsm.Command) (any, error) {
	outcome, err := c.submit(command)
	if err != nil {
		return nil, err
	}
	return view.Quote(outcome.Quote, c.config.City.Currency), nil
}

func place(c *call) (any, error) {
	var body api.Checkout
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	quoteID, cart, err := body.Checked()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.Place{QuoteID: quoteID, Cart: cart, MethodID: body.PaymentMethodID, SaveCard: body.SaveCard})
	if err != nil {
		return nil, err
	}
	c.http.Response.Header.Set("Location", "/orders/"+outcome.PlacedID.String())
	return c.look(func(v view.Viewer) (any, error) {
		v.Now = outcome.Placed.PlacedAt // so that a repeat gets the same bytes
		return v.Order(outcome.Placed), nil
	})
}

func act(action order.Action) handler {
	return func(c *call) (any, error) {
		var body api.ActionBody
		id, err := c.decodeForOrder(&body)
		if err != nil {
			return nil, err
		}
		outcome, err := c.submit(&raftfsm.Act{ID: id, Action: action, Reason: body.Reason, ReadyAt: body.ReadyAt, Unavailable: body.UnavailableLines, MinimumRefund: body.MinimumRefund})
		if err != nil {
			return nil, err
		}
		return view.Acted(action, outcome.Acted), nil
	}
}

func previewCancel(c *call) (any, error) {
	id, err := c.orderID()
	if err != nil {
		return nil, err
	}
	return c.readLatest(func(v view.Viewer) (any, error) {
		acted, children, err := v.State.TryCancel(id, v.Actor, v.Now)
		if err != nil {
			return nil, err
		}
		return api.Cancellation{Refund: view.Acted(order.Cancel, acted).Refund, Amount: acted.Waived, Owed: acted.Owed, ChildIDs: view.IDs(children)}, nil
	})
}

// ofOrder reads from the order in the path, if the caller may know of it.
func (c *call) ofOrder(read func(view.Viewer, *order.Order) any) reading {
	return func(v view.Viewer) (any, error) {
		id, err := c.orderID()
		if err != nil {
			return nil, err
		}
		o := v.State.Order(id.Order)
		if o == nil || len(o.Visible(v.Actor, id)) == 0 {
			return nil, order.NotFound(id)
		}
		return read(v, o), nil
	}
}

func getOrder(c *call) (any, error) {
	return c.readLatest(c.ofOrder(func(v view.Viewer, o *order.Order) any { return v.Order(o) }))
}

func getHistory(c *call) (any, error) {
	return c.readLatest(c.ofOrder(func(v view.Viewer, o *order.Order) any { return v.History(o) }))
}

func listOrders(c *call) (any, error) {
	return c.findOrders(raftfsm.Search{Lists: []raftfsm.List{raftfsm.OrdersOf(c.caller.Actor)}})
}

// numberCursor is 0 for the first page.
func (c *call) numberCursor() (uint64, error) {
	text := c.query("cursor")
	cursor, err := strconv.ParseUint(text, 10, 64)
	if err != nil && text != "" {
		return 0, errBadCursor
	}
	return cursor, nil
}

func formatNumberCursor(next uint64) *string {
	if next == 0 {
		return nil
	}
	return new(strconv.FormatUint(next, 10))
}

func listRestaurantOrders(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	return c.readLatest(func(v view.Viewer) (any, error) {
		if v.State.Restaurant(restaurant.ID) == nil {
			return nil, raftfsm.NoParty(restaurant)
		}
		var live api.RestaurantOrders
		for o, seq := range v.State.Kitchen(restaurant.ID) {
			live.Orders = append(live.Orders, v.Child(o, seq))
		}
		return live, nil
	})
}
