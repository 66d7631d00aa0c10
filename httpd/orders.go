package httpd

import (
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.QuoteCart, quoteCart)
	handle(api.PlaceOrder, placeOrder)
	handle(api.Accept, act(order.Accept))
	handle(api.Reject, act(order.Reject))
	handle(api.Cook, act(order.Cook))
	handle(api.ReviseReadyTime, act(order.Revise))
	handle(api.MarkReady, act(order.MarkReady))
	handle(api.Collect, act(order.Collect))
	handle(api.Deliver, act(order.Deliver))
	handle(api.Release, act(order.Release))
	handle(api.Undeliverable, act(order.Undeliverable))
	handle(api.Cancel, act(order.Cancel))
	handle(api.PreviewCancel, previewCancel)
	handle(api.GetOrder, getOrder)
	handle(api.GetHistory, getHistory)
	handle(api.ListOrders, listOrders)
	handle(api.ListRestaurantOrders, listRestaurantOrders)
}

func quoteCart(c *call, body api.Cart) (api.Quote, error) {
	cart, err := body.Checked()
	if err != nil {
		return api.Quote{}, err
	}
	return c.submitQuote(&command.MakeQuote{Cart: *cart})
}

func (c *call) submitQuote(cmd command.Command) (api.Quote, error) {
	outcome, err := c.submit(cmd)
	if err != nil {
		return api.Quote{}, err
	}
	return readLocal(c, func(v view.Viewer) (api.Quote, error) { return v.Quote(outcome.Quote), nil })
}

func placeOrder(c *call, body api.Checkout) (api.Order, error) {
	quoteID, cart, err := body.Checked()
	if err != nil {
		return api.Order{}, err
	}
	outcome, err := c.submit(&command.Place{QuoteID: quoteID, Cart: cart, MethodID: body.PaymentMethodID, SaveCard: body.SaveCard})
	if err != nil {
		return api.Order{}, err
	}
	c.http.Response.Header.Set("Location", "/orders/"+outcome.PlacedID.String())
	return readLocal(c, func(v view.Viewer) (api.Order, error) {
		// The order is shown as it was when it was placed, so that a repeated request gets the same bytes.
		v.Now = outcome.Placed.PlacedAt
		return v.Order(outcome.Placed), nil
	})
}

func act(action order.Action) func(*call, api.ActionBody) (api.Acted, error) {
	return func(c *call, body api.ActionBody) (api.Acted, error) {
		id, err := c.orderID()
		if err != nil {
			return api.Acted{}, err
		}
		cause, err := order.ParseCause(body.Cause)
		if err != nil {
			return api.Acted{}, err
		}
		outcome, err := c.submit(&command.Act{
			ID:            id,
			Action:        action,
			Reason:        body.Reason,
			ReadyAt:       body.ReadyAt,
			Unavailable:   body.UnavailableLines,
			Available:     body.AvailableQuantities,
			MinimumRefund: body.MinimumRefund,
			Cause:         cause,
			Code:          body.Code,
		})
		if err != nil {
			return api.Acted{}, err
		}
		return view.Acted(action, outcome.Acted), nil
	}
}

func previewCancel(c *call, _ api.None) (api.Cancellation, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Cancellation{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.Cancellation, error) {
		acted, children, err := v.State.TryCancel(id, v.Actor, v.Now)
		if err != nil {
			return api.Cancellation{}, err
		}
		return api.Cancellation{
			Refund:   view.Acted(order.Cancel, acted).Refund,
			Amount:   acted.Waived,
			Owed:     acted.Owed,
			ChildIDs: view.IDs(children),
		}, nil
	})
}

// visibleOrder looks up the order that the path names. An order that the caller may not see is reported as not found.
func (c *call) visibleOrder(v view.Viewer) (*order.Order, error) {
	id, err := c.orderID()
	if err != nil {
		return nil, err
	}
	o := v.State.Order(id.Order)
	if o == nil || len(o.Visible(v.Actor, id)) == 0 {
		return nil, order.NotFound(id)
	}
	return o, nil
}

// readOrder is readLatest for a reply that show makes from the order in the path.
func readOrder[Reply any](c *call, show func(view.Viewer, *order.Order) Reply) (Reply, error) {
	return readLatest(c, func(v view.Viewer) (reply Reply, err error) {
		o, err := c.visibleOrder(v)
		if err != nil {
			return reply, err
		}
		return show(v, o), nil
	})
}

func getOrder(c *call, _ api.None) (api.Order, error) {
	return readOrder(c, view.Viewer.Order)
}

func getHistory(c *call, _ api.None) (api.History, error) {
	return readOrder(c, view.Viewer.History)
}

func listOrders(c *call, _ api.None) (api.Orders, error) {
	return c.findOrders(state.Search{Lists: []state.List{state.OrdersOf(c.caller.Actor)}})
}

func listRestaurantOrders(c *call, _ api.None) (api.RestaurantOrders, error) {
	restaurant, err := c.authorisedParty(order.Restaurant)
	if err != nil {
		return api.RestaurantOrders{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.RestaurantOrders, error) {
		var live api.RestaurantOrders
		if v.State.Restaurant(restaurant.ID) == nil {
			return live, state.NoParty(restaurant)
		}
		for o, seq := range v.State.Kitchen(restaurant.ID) {
			live.Orders = append(live.Orders, v.Child(o, seq))
		}
		return live, nil
	})
}
