package httpd

import (
	"cmp"
	"context"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.RefundChild, refundChild)
	handle(api.SettleDebt, adjust(order.SettleDebt))
	handle(api.WriteOffDebt, adjust(order.WriteOffDebt))
	handle(api.RepayRefund, adjust(order.RepayRefund))
	handle(api.ChargeBack, adjust(order.ChargeBack))
	handle(api.CheckPayment, checkPayment)
	handle(api.ReceiveStripeEvent, receiveStripeEvent)
	handle(api.ListCards, listCards)
	handle(api.ForgetCard, forgetCard)
	handle(api.ListDebts, listDebts)
	handle(api.ListPayments, listPayments)
}

func refundChild(c *call, body api.RefundBody) (api.Refund, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Refund{}, err
	}
	if body.Amount == nil {
		return api.Refund{}, refusal.New(refusal.InvalidRequest, "amount: is required")
	}
	if body.ChargeTo != "" && body.ChargeTo != "platform" && body.ChargeTo != "restaurant" {
		return api.Refund{}, refusal.New(refusal.InvalidRequest, "chargeTo: must be platform or restaurant, not %.40q", body.ChargeTo)
	}
	outcome, err := c.submit(&command.Refund{
		ID:               id,
		Amount:           *body.Amount,
		Reason:           body.Reason,
		CustomerID:       body.CustomerID,
		ChargeRestaurant: body.ChargeTo == "restaurant",
	})
	if err != nil {
		return api.Refund{}, err
	}
	refunded := outcome.Refunded
	return api.Refund{
		RefundID:         refunded.RefundID,
		OrderID:          id.Order.String(),
		ChildID:          refunded.ID.String(),
		Amount:           *body.Amount,
		Refunded:         refunded.Total,
		Refundable:       refunded.Left,
		CostToRestaurant: refunded.CostToRestaurant,
	}, nil
}

func adjust(kind order.Adjustment) func(*call, api.MoneyBody) (api.Adjusted, error) {
	return func(c *call, body api.MoneyBody) (api.Adjusted, error) {
		id, err := c.orderID()
		if err != nil {
			return api.Adjusted{}, err
		}
		cmd := &command.Adjust{ID: id, Kind: kind, Reason: body.Reason, CustomerID: body.CustomerID}
		if body.Amount != nil {
			if *body.Amount == 0 {
				return api.Adjusted{}, refusal.New(refusal.InvalidRequest, "amount: must not be 0; leave it out for all that is open")
			}
			cmd.Amount = *body.Amount
		}
		outcome, err := c.submit(cmd)
		if err != nil {
			return api.Adjusted{}, err
		}
		adjusted := outcome.Adjusted
		return api.Adjusted{OrderID: id.Order.String(), Amount: adjusted.Amount, Debt: adjusted.Debt, RefundDue: adjusted.RefundDue}, nil
	}
}

// checkPayment has the payment looked up at the provider. A customer's request counts only while the provider is
// waiting for that customer, so that an app cannot use up the provider's rate limit.
func checkPayment(c *call, _ api.None) (api.None, error) {
	id, err := c.orderID()
	if err != nil {
		return api.None{}, err
	}
	_, err = c.submit(&command.HearNotice{ID: id, Notice: order.Notice{OfHold: !c.caller.IsStaff()}})
	return api.None{}, err
}

func receiveStripeEvent(c *call, body api.RawJSON) (api.None, error) {
	signature := string(c.http.Request.Header.Peek(api.HeaderStripeSignature))
	return api.None{}, c.node.SubmitWebhook(context.Background(), body, signature)
}

func listCards(c *call, _ api.None) (api.Cards, error) {
	return readLatest(c, func(v view.Viewer) (api.Cards, error) { return v.Cards(), nil })
}

func forgetCard(c *call, _ api.None) (api.None, error) {
	_, err := c.submit(&command.ForgetCard{MethodID: c.param("paymentMethodId")})
	return api.None{}, err
}

// readPageOfOrders reads one page of a list of orders that is sorted by id, and has show make the reply.
func readPageOfOrders[Page any](
	c *call,
	list func(city *state.View, from order.ID, limit int) []*order.Order,
	show func(v view.Viewer, orders []*order.Order, nextCursor *string) Page,
) (page Page, err error) {
	limit, limitErr := c.limit()
	cursor, cursorErr := c.numberCursor()
	if err := cmp.Or(limitErr, cursorErr); err != nil {
		return page, err
	}
	return readLatest(c, func(v view.Viewer) (Page, error) {
		orders := list(v.State, order.ID(cursor), limit+1)
		if len(orders) <= limit {
			return show(v, orders, nil), nil
		}
		return show(v, orders[:limit], new(orders[limit].ID().String())), nil
	})
}

func listDebts(c *call, _ api.None) (api.Debts, error) {
	return readPageOfOrders(c, (*state.View).OrdersWithBalanceDue, showDebts)
}

func showDebts(v view.Viewer, orders []*order.Order, nextCursor *string) api.Debts {
	page := api.Debts{Currency: v.State.City().Currency, NextCursor: nextCursor}
	for _, o := range orders {
		page.Debts = append(page.Debts, view.Debts(o)...)
	}
	return page
}

func listPayments(c *call, _ api.None) (api.PaymentRecords, error) {
	return readPageOfOrders(c, (*state.View).Orders, showPayments)
}

func showPayments(v view.Viewer, orders []*order.Order, nextCursor *string) api.PaymentRecords {
	page := api.PaymentRecords{NextCursor: nextCursor}
	if last := v.State.Archived().LastID; last != 0 {
		page.LastArchived = last.String()
	}
	for _, o := range orders {
		page.Payments = append(page.Payments, v.PaymentRecords(o)...)
	}
	return page
}
