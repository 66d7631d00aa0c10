package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// CouponBody is the body of PUT /cities/{id}/coupons/{code}.
type CouponBody struct {
	Amount             int64        `json:"amount,omitzero"`
	Percent            int64        `json:"percent,omitzero"`
	RestaurantID       string       `json:"restaurantId,omitempty"`
	MaxUses            *int64       `json:"maxUses,omitempty"`
	MaxUsesPerCustomer *int64       `json:"maxUsesPerCustomer,omitempty"`
	ExpiresAt          logtime.Time `json:"expiresAt,omitzero"`
}

// Terms refuses a limit of 0, which could be meant as no uses or as no limit.
func (b *CouponBody) Terms() (catalog.Coupon, error) {
	var c refusal.Checker
	limit := func(field string, given *int64) int64 {
		if given == nil {
			return 0
		}
		c.Range(field, *given, 1, money.Max)
		return *given
	}
	terms := catalog.Coupon{
		Amount: b.Amount, Percent: b.Percent, RestaurantID: b.RestaurantID, ExpiresAt: b.ExpiresAt,
		MaxUses: limit("maxUses", b.MaxUses), MaxUsesPerCustomer: limit("maxUsesPerCustomer", b.MaxUsesPerCustomer),
	}
	return terms, c.Err()
}

// Coupon is the reply of GET and PUT /cities/{id}/coupons/{code}.
type Coupon struct {
	Code string `json:"code"`
	CouponBody
	Uses int64 `json:"uses"`
}

// MoneyBody is the body of a refund, or of something that staff record about a payment.
type MoneyBody struct {
	Amount     *int64 `json:"amount,omitempty"`
	Reason     string `json:"reason,omitempty"`
	CustomerID string `json:"customerId,omitempty"` // which member of a group it is about
}

// Refund is the reply of POST /orders/{id}/refunds.
type Refund struct {
	RefundID   string `json:"refundId"`
	OrderID    string `json:"orderId"`
	ChildID    string `json:"childId"`
	Amount     int64  `json:"amount"`
	Refunded   int64  `json:"refunded"`   // of the child, in all
	Refundable int64  `json:"refundable"` // what is left of it
}

// Adjusted is the reply to settling or writing off a debt, a repayment or a chargeback.
type Adjusted struct {
	OrderID   string `json:"orderId"`
	Amount    int64  `json:"amount"`
	Debt      int64  `json:"debt"`
	RefundDue int64  `json:"refundDue"`
}

// Debts is the reply of GET /debts, oldest first.
type Debts struct {
	Currency   string  `json:"currency"`
	Debts      []Debt  `json:"debts"`
	NextCursor *string `json:"nextCursor"`
}

// Debt is a payment on which a customer owes money, or is owed it.
type Debt struct {
	OrderID    string       `json:"orderId"`
	CustomerID string       `json:"customerId"`
	PlacedAt   logtime.Time `json:"placedAt"`
	Debt       int64        `json:"debt"`
	RefundDue  int64        `json:"refundDue"`
}

// Cards is the reply of GET /cards, newest first.
type Cards struct {
	Cards []Card `json:"cards"`
}

// Card is a saved card.
type Card struct {
	PaymentMethodID string `json:"paymentMethodId"`
	Brand           string `json:"brand"`
	Last4           string `json:"last4"`
	ExpMonth        int64  `json:"expMonth"`
	ExpYear         int64  `json:"expYear"`
}

// PaymentRecords is the reply of GET /cities/{id}/payments, oldest first.
type PaymentRecords struct {
	Payments     []PaymentRecord `json:"payments"`
	LastArchived string          `json:"lastArchived,omitempty"` // the highest id that has been
	NextCursor   *string         `json:"nextCursor"`
}

// PaymentRecord is what a city believes the provider's books to say about one payment.
type PaymentRecord struct {
	OrderID     string `json:"orderId"`
	IntentID    string `json:"intentId"`
	Held        bool   `json:"held"`
	Authorised  int64  `json:"authorised"`
	Captured    int64  `json:"captured"`
	Refunded    int64  `json:"refunded"`
	ChargedBack int64  `json:"chargedBack"`
	Posted      int64  `json:"posted"`  // to the ledger's provider account
	Waiting     bool   `json:"waiting"` // for the answer to a call, or for 3-D Secure

	// The call that is open, if any.
	Call       string       `json:"call,omitempty"` // authorise, capture, void, refund or lookup
	CallSince  logtime.Time `json:"callSince,omitzero"`
	CallAmount int64        `json:"callAmount,omitzero"`
}
