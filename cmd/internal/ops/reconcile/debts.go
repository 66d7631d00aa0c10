package reconcile

import (
	"net/http"
	"slices"

	"tiffin/cell/payments/gateway"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// noteLostDebtPayments finds the payments of debts that a restore has lost from an order that the city still has.
// Left alone, their customers would be asked to pay again.
func (r *run) noteLostDebtPayments(ours []api.PaymentRecord, theirs []gateway.Record) {
	if !r.recovery.PaymentsPaused || len(ours) == 0 {
		return
	}
	for _, record := range theirs {
		_, isForDebt := order.DebtPayerOf(record.AuthoriseKey)
		isKnown := slices.ContainsFunc(ours, func(payment api.PaymentRecord) bool { return payment.IntentID == record.Intent.ID })
		if isForDebt && !isKnown && (record.Intent.Captured > 0 || mayYetHold(record.Intent)) {
			lost := api.LostDebtPayment{OrderID: record.OrderID, IntentID: record.Intent.ID, Key: record.AuthoriseKey}
			r.lostDebtPayments = append(r.lostDebtPayments, lost)
		}
	}
}

// adoptDebtPayments gives each lost payment of a debt back to its order, and returns those orders.
func (r *run) adoptDebtPayments() (orders []order.ID, err error) {
	for _, lost := range r.lostDebtPayments {
		if err := r.ask(http.MethodPost, "/cities/"+r.Config.City.ID+"/recovery/debt-payments", lost, nil); err != nil {
			return nil, err
		}
		id, _ := order.ParseID(lost.OrderID)
		orders = append(orders, id.Order)
	}
	return orders, nil
}
