package account

import (
	"errors"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
)

// followPayment applies an event that concerns no child. Only the paying of a debt changes where money must end.
func (r *replay) followPayment(event Event) error {
	switch event.Name {
	case "DEBT_PAYMENT_STARTED":
		_, _, err := r.findCause(event)
		return err
	case "DEBT_PAID":
		offersGoodCard := func(request *request) bool {
			return request.Kind == history.PayDebt && request.Card != history.DeclinedCard
		}
		if r.DebtPaid {
			return errors.New("the debt had already been paid")
		}
		if !slices.ContainsFunc(r.calls.writes[r.OrderID], offersGoodCard) {
			return errors.New("no card that works was offered")
		}
		r.DebtPaid = true
	}
	return nil
}

// checkAdmission fails for an order that the city should have refused.
func (o *Order) checkAdmission(setup *history.Setup) error {
	switch {
	case o.Purchase.WhileInDebt:
		return errors.New("its customer had a debt, and should have been refused")
	case o.Purchase.IsCash() && o.Total() > setup.CashLimit:
		return errors.New("it costs more than may be paid in cash")
	}
	return nil
}
