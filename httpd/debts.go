package httpd

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.PayDebt, payDebt)
	handle(api.AdoptDebtPayment, adoptDebtPayment)
}

func payDebt(c *call, body api.PayDebtBody) (api.DebtPayment, error) {
	id, err := c.orderID()
	if err != nil {
		return api.DebtPayment{}, err
	}
	outcome, err := c.submit(&command.PayDebt{ID: id, MethodID: body.PaymentMethodID})
	if err != nil {
		return api.DebtPayment{}, err
	}
	return api.DebtPayment{OrderID: id.Order.String(), Amount: outcome.Adjusted.Amount}, nil
}

func adoptDebtPayment(c *call, body api.LostDebtPayment) (api.None, error) {
	id, err := order.ParseID(body.OrderID)
	if err != nil {
		return api.None{}, refusal.New(refusal.InvalidRequest, "orderId: %.40q is no order's id", body.OrderID)
	}
	_, err = c.submit(&command.AdoptDebtPayment{OrderID: id.Order, IntentID: body.IntentID, Key: body.Key})
	return api.None{}, err
}
