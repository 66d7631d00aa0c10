package httpd

import (
	"cmp"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.BookLostPayment, bookLostPayment)
	handle(api.ListLostPayments, listLostPayments)
}

func bookLostPayment(c *call, body api.LostPayment) (api.None, error) {
	id, err := order.ParseID(body.OrderID)
	if err != nil || id.Seq != 0 {
		return api.None{}, refusal.New(refusal.InvalidRequest, "orderId: %.40q is no order's id", body.OrderID)
	}
	_, err = c.submit(&command.BookLostPayment{Payment: state.LostPayment{
		OrderID:     id.Order,
		IntentID:    body.IntentID,
		Captured:    body.Captured,
		Refunded:    body.Refunded,
		ChargedBack: body.ChargedBack,
	}})
	return api.None{}, err
}

func listLostPayments(c *call, _ api.None) (api.LostPayments, error) {
	limit, limitErr := c.limit()
	cursor, cursorErr := c.numberCursor()
	if err := cmp.Or(limitErr, cursorErr); err != nil {
		return api.LostPayments{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.LostPayments, error) {
		payments, next := v.State.LostPayments(order.ID(cursor), limit)
		page := api.LostPayments{NextCursor: formatNumberCursor(uint64(next))}
		for _, p := range payments {
			page.Payments = append(page.Payments, api.LostPayment{
				OrderID:     p.OrderID.String(),
				IntentID:    p.IntentID,
				Captured:    p.Captured,
				Refunded:    p.Refunded,
				ChargedBack: p.ChargedBack,
			})
		}
		return page, nil
	})
}
