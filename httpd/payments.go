package httpd

import (
	"context"
	"net/http"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const usualRecords, mostRecords = 100, 500

func refund(c *call) (any, error) {
	var body api.MoneyBody
	id, err := c.decodeForOrder(&body)
	if err != nil {
		return nil, err
	}
	if body.Amount == nil {
		return nil, refusal.New(refusal.InvalidRequest, "amount: is required")
	}
	outcome, err := c.submit(&raftfsm.Refund{ID: id, Amount: *body.Amount, Reason: body.Reason, CustomerID: body.CustomerID})
	if err != nil {
		return nil, err
	}
	done := outcome.Refunded
	return api.Refund{RefundID: done.RefundID, OrderID: id.Order.String(), ChildID: done.ID.String(), Amount: *body.Amount, Refunded: done.Total, Refundable: done.Left}, nil
}

func adjust(kind order.Adjustment) handler {
	return func(c *call) (any, error) {
		var body api.MoneyBody
		id, err := c.decodeForOrder(&body)
		if err != nil {
			return nil, err
		}
		command := &raftfsm.Adjust{ID: id, Kind: kind, Reason: body.Reason, CustomerID: body.CustomerID}
		if body.Amount != nil {
			if command.Amount = *body.Amount; command.Amount == 0 {
				return nil, refusal.New(refusal.InvalidRequest, "amount: must not be 0; leave it out for all that is open")
			}
		}
		outcome, err := c.submit(command)
		if err != nil {
			return nil, err
		}
		done := outcome.Adjusted
		return api.Adjusted{OrderID: id.Order.String(), Amount: done.Amount, Debt: done.Debt, RefundDue: done.RefundDue}, nil
	}
}

// checkPayment has the payment looked up. A customer's word counts only while the provider
// waits for them, so that no app can use up the provider's rate limit.
func checkPayment(c *call) (any, error) {
	id, err := c.decodeForOrder(&struct{}{})
	if err == nil {
		_, err = c.submit(&raftfsm.HearNotice{ID: id, Notice: order.Notice{OfHold: !c.caller.IsStaff()}})
	}
	c.http.SetStatusCode(http.StatusAccepted)
	return nil, err
}

func hearProvider(c *call) (any, error) {
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, c.node.HearProvider(context.Background(), c.http.PostBody(), string(c.http.Request.Header.Peek(api.HeaderStripeSignature)))
}

func listCards(c *call) (any, error) {
	return c.readLatest(func(v view.Viewer) (any, error) { return v.Cards(), nil })
}

func forgetCard(c *call) (any, error) {
	if err := c.decode(&struct{}{}); err != nil {
		return nil, err
	}
	_, err := c.submit(&raftfsm.ForgetCard{MethodID: c.param("paymentMethodId")})
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, err
}

// pageOfOrders reads one page of a list that runs in order of id.
func (c *call) pageOfOrders(list func(*raftfsm.State, order.ID, int) []*order.Order, show func(view.Viewer, []*order.Order, *string) any) (any, error) {
	limit, err := serve.Limit(c.http, usualRecords, mostRecords)
	if err != nil {
		return nil, err
	}
	cursor, err := c.numberCursor()
	if err != nil {
		return nil, err
	}
	return c.readLatest(func(v view.Viewer) (any, error) {
		orders := list(v.State, order.ID(cursor), limit+1)
		if len(orders) <= limit {
			return show(v, orders, nil), nil
		}
		return show(v, orders[:limit], new(orders[limit].ID().String())), nil
	})
}

func listDebts(c *call) (any, error) {
	return c.pageOfOrders((*raftfsm.State).UnsquaredOrders, func(v view.Viewer, orders []*order.Order, next *string) any {
		page := api.Debts{Currency: v.State.City().Currency, NextCursor: next}
		for _, o := range orders {
			page.Debts = append(page.Debts, view.Debts(o)...)
		}
		return page
	})
}

func listPayments(c *call) (any, error) {
	return c.pageOfOrders((*raftfsm.State).Orders, func(v view.Viewer, orders []*order.Order, next *string) any {
		page := api.PaymentRecords{NextCursor: next}
		if last := v.State.Archived().LastID; last != 0 {
			page.LastArchived = last.String()
		}
		for _, o := range orders {
			page.Payments = append(page.Payments, v.PaymentRecords(o)...)
		}
		return page
	})
}
