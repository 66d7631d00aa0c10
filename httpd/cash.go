package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

func init() {
	handle(api.GetPaymentMethods, getPaymentMethods)
	handle(api.RecordDeposit, recordDeposit)
}

func getPaymentMethods(c *call, _ api.None) (api.PaymentMethods, error) {
	return readLatest(c, func(v view.Viewer) (api.PaymentMethods, error) {
		return api.PaymentMethods{CashLimit: v.State.Rules().CashLimit}, nil
	})
}

func recordDeposit(c *call, body api.DepositBody) (api.Deposit, error) {
	outcome, err := c.submit(&command.RecordDeposit{Courier: c.partyInPath(order.Courier), Amount: body.Amount, Reference: body.Reference})
	if err != nil {
		return api.Deposit{}, err
	}
	posted := outcome.Payout
	return api.Deposit{EntryID: strconv.FormatUint(posted.Entry, 10), DepositBody: body, Balance: posted.Balance}, nil
}
