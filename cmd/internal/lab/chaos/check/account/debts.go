package account

import (
	"errors"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
)

// followPayment applies an event that concerns no child. Only the paying of a debt changes where money must end.
// A decline or a debt needs a card that causes it, so that none can come from a request that the provider rejected.
func (r *replay) followPayment(event Event) error {
	switch event.Name {
	case "PAYMENT_DECLINED":
		if !r.hasCard(history.DeclinedCard) {
			return errors.New("nobody gave a card that is declined")
		}
	case "DEBT_RECORDED":
		if !r.hasCard(history.UncapturableCard) && !r.hasCard(history.Cash) {
			return errors.New("everybody gave a card that pays")
		}
	case "DEBT_PAYMENT_STARTED":
		r.debtTriedAt = event.At
		_, _, err := r.findCause(event)
		return err
	case "DEBT_PAYMENT_FAILED":
		return r.explainFailedDebtPayment(event)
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

// explainFailedDebtPayment accepts a declined card, a refund that may have cleared the debt, or the end of the window.
func (r *replay) explainFailedDebtPayment(event Event) error {
	explains := func(request *request) bool {
		return request.Card == history.DeclinedCard || request.Kind == history.Refund
	}
	if slices.ContainsFunc(r.calls.writes[r.OrderID], explains) {
		return nil
	}
	return hasPassed(r.debtTriedAt, r.rules().PaymentWindowSeconds, event)
}

// checkAdmission fails for an order that the city should have refused.
func (o *Order) checkAdmission(setup *history.Setup) error {
	switch {
	case o.Purchase.WhileInDebt:
		return errors.New("its customer had a debt, and should have been refused")
	case o.Purchase.WhileSuspended:
		return errors.New("its customer was suspended, and should have been refused")
	case o.Purchase.QuoteIsDropped():
		return errors.New("its quote should have been dropped for its customer's later ones")
	case o.Purchase.IsCash() && o.Total() > setup.CashLimit:
		return errors.New("it costs more than may be paid in cash")
	}
	return nil
}
