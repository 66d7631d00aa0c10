package history

// Dispute is one that a customer's bank opened at the provider, and has decided.
type Dispute struct {
	OrderID string `json:"orderId"`
	Amount  int64  `json:"amount"`
	Lost    bool   `json:"lost"` // by the platform, so the customer keeps the amount
}
