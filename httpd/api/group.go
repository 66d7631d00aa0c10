package api

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

// GroupBody is the body of POST /groups.
type GroupBody struct {
	Address   *Address     `json:"address"`
	DeliverAt logtime.Time `json:"deliverAt,omitzero"`
	Name      string       `json:"name,omitempty"` // the host's, as the others see it
}

// CheckedAddress returns the address, or says what is malformed.
func (b *GroupBody) CheckedAddress() (order.Address, error) { return b.Address.checked() }

// JoinBody is the body of POST /groups/{id}/members.
type JoinBody struct {
	Invitation string `json:"invitation"`
	Name       string `json:"name,omitempty"`
}

// GroupItemsBody is the body of PUT /groups/{id}/items.
type GroupItemsBody struct {
	RestaurantID    string     `json:"restaurantId,omitempty"`
	MenuVersion     int        `json:"menuVersion,omitzero"`
	Items           []CartItem `json:"items"`
	PaymentMethodID *string    `json:"paymentMethodId,omitzero"` // absent: as before; "": the host pays
	SaveCard        bool       `json:"saveCard,omitzero"`
}

// Lines takes an empty list of items, and refuses none at all.
func (b *GroupItemsBody) Lines() ([]order.CartLine, error) {
	if b.Items == nil {
		return nil, missing("items")
	}
	lines := linesOf(b.Items, b.RestaurantID, b.MenuVersion)
	return lines, requireVersions(lines)
}

// GroupQuoteBody is the body of POST /groups/{id}/quotes.
type GroupQuoteBody struct {
	Coupon       string `json:"coupon,omitempty"`
	Tip          int64  `json:"tip,omitzero"`
	AllOrNothing bool   `json:"allOrNothing,omitzero"`
}

// Membership is the reply to a write to a group.
type Membership struct {
	GroupID    string       `json:"groupId"`
	Version    int          `json:"version"`
	ExpiresAt  logtime.Time `json:"expiresAt"`
	Member     int          `json:"member,omitzero"` // the caller's number; the host is 1
	PaidBy     int          `json:"paidBy,omitzero"`
	Invitation string       `json:"invitation,omitempty"` // for the host
}

// Group is the reply of GET /groups/{id}.
type Group struct {
	Membership
	Currency  string        `json:"currency"`
	Address   *Address      `json:"address"`
	DeliverAt logtime.Time  `json:"deliverAt,omitzero"`
	OrderID   *string       `json:"orderId"`
	Members   []GroupMember `json:"members"`
}

// Member is one customer of a group.
type Member struct {
	Member     int    `json:"member"`
	Name       string `json:"name"`
	PaidBy     int    `json:"paidBy"`
	CustomerID string `json:"customerId,omitempty"` // for staff, and for that customer
}

// GroupMember is a member with what they have put in the cart.
type GroupMember struct {
	Member
	Items     []CartItem  `json:"items"`
	Subtotal  int64       `json:"subtotal"`
	StaleMenu bool        `json:"staleMenu"`       // they must put their items again, at the new prices
	Share     *money.Sums `json:"share,omitempty"` // what they would pay by the latest quote, while that is good
}

// Party is the people of a group's quote or order, and absent from any other.
type Party struct {
	GroupID string  `json:"groupId,omitempty"`
	Members []Share `json:"members,omitempty"`
}

// Share is a member with all that they pay. The shares add up to the order's sums.
type Share struct {
	Member
	money.Sums
	Refunded int64    `json:"refunded"`
	Payment  *Payment `json:"payment,omitempty"` // for staff, and for that customer
}
