package account

import "tiffin/cmd/internal/lab/chaos/history"

// Terms say which amounts the payment provider can move.
type Terms struct {
	Minimum int64 `json:"minimum"`
	Step    int64 `json:"step"`
}

// Payer is what one card must have paid once an order's payments have settled.
type Payer struct {
	CustomerID string
	Owes       int64
	// InDebt is set if the card refuses every capture, so that all that is owed becomes a debt.
	InDebt bool
	// MayBeWaived is the most that the payer may be let off because the provider cannot move it.
	MayBeWaived int64
}

// Payers lists the members who gave a card.
func (o *Order) Payers(terms Terms) []Payer {
	var payers []Payer
	for _, member := range o.Purchase.Members {
		if member.Card == "" {
			continue
		}
		payer := Payer{CustomerID: member.CustomerID, InDebt: member.Card == history.UncapturableCard}
		for _, child := range o.Children {
			payer.Owes += child.Owed[member.CustomerID]
		}
		// A capture is rounded down to a step, and a refund up.
		payer.MayBeWaived = 2 * max(terms.Step-1, 0)
		capturedInParts := member.Card == history.MulticaptureCard && len(o.Children) > 1
		if capturedInParts || payer.Owes < terms.Minimum {
			// The last capture, or the only one, may be too small to make.
			payer.MayBeWaived += max(terms.Minimum-1, 0)
		}
		payers = append(payers, payer)
	}
	return payers
}

// Accepts tells whether an amount is what the payer owes, less no more than may be waived.
func (p Payer) Accepts(amount int64) bool { return amount <= p.Owes && amount >= p.Owes-p.MayBeWaived }
