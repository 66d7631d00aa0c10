package sandbox

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// Payment is one intent in Tiffin's terms: an upper-case currency, and amounts in
// ISO 4217 minor units. One that was declined has nothing authorised.
// Refunded counts pending refunds, but not failed ones.
type Payment struct {
	ID         string `json:"id"`
	OrderID    string `json:"orderId"`
	Currency   string `json:"currency"`
	Authorised int64  `json:"authorised"`
	Captured   int64  `json:"captured"`
	Refunded   int64  `json:"refunded"`
	Voided     bool   `json:"voided"`

	ChargedBack int64 `json:"chargedBack,omitzero"` // by disputes, and not given back
}

// Books is the reply of GET /sandbox/payments.
type Books struct {
	// Payments is oldest first, and never nil.
	Payments []Payment `json:"payments"`
}

// Books gives one order's payments, or all of them if orderID is empty.
func (s *Sandbox) Books(orderID string) (Books, error) {
	books := Books{Payments: []Payment{}}
	add := func(stored []byte) error {
		var in intent
		if err := json.Unmarshal(stored, &in); err != nil {
			return err
		}
		books.Payments = append(books.Payments, in.payment())
		return nil
	}
	err := s.store.view(func(t tx) error {
		if orderID == "" {
			return t.each(intentsTable, add)
		}
		for _, id := range (records{t}).intentsOf(orderID) {
			if err := add(t.get(intentsTable, id)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Books{}, fmt.Errorf("read the sandbox's books: %w", err)
	}
	return books, nil
}

func (s *Sandbox) showBooks(r *http.Request) (reply, error) {
	books, err := s.Books(r.URL.Query().Get("order"))
	return success(books), err
}

func (in *intent) payment() Payment {
	return Payment{
		ID:         in.ID,
		OrderID:    in.orderID(),
		Currency:   strings.ToUpper(in.Currency),
		Authorised: minorUnits(in.Authorised, in.Currency),
		Captured:   minorUnits(in.Captured, in.Currency),
		Refunded:   minorUnits(in.Refunded, in.Currency),
		Voided:     in.Status == statusCancelled,

		ChargedBack: minorUnits(min(in.ChargedBack, in.Captured), in.Currency),
	}
}
