package account

import "tiffin/cmd/internal/lab/chaos/history"

// Terms say which amounts the payment provider can move.
type Terms struct {
	Minimum int64 `json:"minimum"`
	Step    int64 `json:"step"`
}

// Payer is what one customer must have paid once an order's payments have settled.
type Payer struct {
	CustomerID string
	Owes       int64
	// Cash is what they have handed to couriers.
	Cash int64
	// InDebt is set if no card has paid, so that all that is left to pay is a debt.
	InDebt bool
	// MayBeWaived is the most that the payer may be let off because the provider cannot move it.
	MayBeWaived int64
	// ChargedBack is what their bank has taken back for good. The provider refuses refunds from then on.
	ChargedBack int64
	// MayBeUnrefunded is the most that may have failed to go back to the card for that reason.
	MayBeUnrefunded int64
}

// Payers lists the members who gave a card, or pay in cash.
func (o *Order) Payers(terms Terms) []Payer {
	var payers []Payer
	for _, member := range o.Purchase.Members {
		if member.Card == "" {
			continue
		}
		payer := Payer{CustomerID: member.CustomerID, InDebt: member.MayFallIntoDebt(), ChargedBack: o.chargedBack()}
		if o.DebtPaid && member.CustomerID == o.CustomerID {
			payer.InDebt = false
		}
		for _, child := range o.Children {
			payer.Owes += child.Owed[member.CustomerID]
			payer.Cash -= child.Courier.Cash
			if payer.ChargedBack > 0 {
				payer.MayBeUnrefunded += child.SupportRefund
			}
		}
		// A capture is rounded down to a step, and a refund up.
		payer.MayBeWaived = 2 * max(terms.Step-1, 0)
		capturedInParts := member.Card == history.MulticaptureCard && len(o.Children) > 1
		if capturedInParts || payer.Left() < terms.Minimum {
			// The last capture, or the only one, may be too small to make.
			payer.MayBeWaived += max(terms.Minimum-1, 0)
		}
		payers = append(payers, payer)
	}
	return payers
}

// Left is what the payer owes beyond the cash that they have paid.
func (p Payer) Left() int64 { return max(p.Owes-p.Cash, 0) }

// RefundDue is the cash that the payer has paid, and no longer owes.
func (p Payer) RefundDue() int64 { return max(p.Cash-p.Owes, 0) }

// Accepts tells whether an amount is what is left to pay, less no more than may be waived, or with refunds that a
// chargeback has stopped.
func (p Payer) Accepts(amount int64) bool {
	return amount <= p.Left()+p.MayBeUnrefunded && amount >= p.Left()-p.MayBeWaived
}
