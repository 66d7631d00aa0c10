package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Cart is the body of POST /quotes. RestaurantID and MenuVersion stand for items that name none.
type Cart struct {
	RestaurantID string       `json:"restaurantId,omitempty"`
	MenuVersion  int          `json:"menuVersion,omitzero"`
	Items        []CartItem   `json:"items,omitempty"`
	Address      *Address     `json:"address,omitempty"`
	Coupon       string       `json:"coupon,omitempty"`
	Tip          int64        `json:"tip,omitzero"`
	AllOrNothing bool         `json:"allOrNothing,omitzero"`
	DeliverAt    logtime.Time `json:"deliverAt,omitzero"`
}

// CartItem is one line of a cart. Options has the chosen ids by group.
type CartItem struct {
	RestaurantID string              `json:"restaurantId,omitempty"`
	MenuVersion  int                 `json:"menuVersion,omitzero"`
	ItemID       string              `json:"itemId"`
	Quantity     int64               `json:"quantity"`
	Options      map[string][]string `json:"options,omitempty"`
	Note         string              `json:"note,omitempty"`
}

// Address is where an order goes.
type Address struct {
	Point
	Text         string `json:"text,omitempty"`
	Name         string `json:"name,omitempty"`
	Phone        string `json:"phone,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

func (a *Address) checked() (order.Address, error) {
	if a == nil {
		return order.Address{}, missing("address")
	}
	location, err := a.Location("address.")
	return order.Address{Location: location, Text: a.Text, Name: a.Name, Phone: a.Phone, Instructions: a.Instructions}, err
}

// linesOf gives a restaurant and a version to the items that name none.
func linesOf(items []CartItem, restaurantID string, menuVersion int) []order.CartLine {
	lines := make([]order.CartLine, len(items))
	for i, item := range items {
		line := order.CartLine{RestaurantID: cmp.Or(item.RestaurantID, restaurantID), MenuVersion: item.MenuVersion, ItemID: item.ItemID, Quantity: item.Quantity, Note: item.Note}
		if restaurantID == "" || restaurantID == line.RestaurantID {
			line.MenuVersion = cmp.Or(item.MenuVersion, menuVersion)
		}
		for _, group := range slices.Sorted(maps.Keys(item.Options)) {
			line.Options = append(line.Options, order.Selection{Group: group, Choices: item.Options[group]})
		}
		lines[i] = line
	}
	return lines
}

// requireVersions is for lines that are paid without a quote, where only the version says which prices the customer has seen.
func requireVersions(lines []order.CartLine) error {
	if i := slices.IndexFunc(lines, func(line order.CartLine) bool { return line.MenuVersion == 0 }); i >= 0 {
		return missing(fmt.Sprintf("items[%d].menuVersion", i))
	}
	return nil
}

// Checked returns the cart in the state machine's terms, or says what is malformed.
func (b *Cart) Checked() (*order.Cart, error) {
	address, err := b.Address.checked()
	if err != nil {
		return nil, err
	}
	cart := &order.Cart{Lines: linesOf(b.Items, b.RestaurantID, b.MenuVersion), Address: address, Coupon: b.Coupon, Tip: b.Tip, AllOrNothing: b.AllOrNothing, DeliverAt: b.DeliverAt}
	return cart, cart.Check()
}

// Checkout is the body of POST /orders: a quote's id or a cart, and how to pay.
type Checkout struct {
	QuoteID string `json:"quoteId,omitempty"`
	Cart
	PaymentMethodID string `json:"paymentMethodId,omitempty"`
	SaveCard        bool   `json:"saveCard,omitzero"`
}

// Checked returns the quote's id or else the cart, or says what is malformed.
func (b *Checkout) Checked() (order.ID, *order.Cart, error) {
	hasCart := b.Items != nil || b.Address != nil || b.RestaurantID != "" || b.MenuVersion != 0 ||
		b.Coupon != "" || b.Tip != 0 || b.AllOrNothing || b.DeliverAt != 0
	if hasCart == (b.QuoteID != "") {
		return 0, nil, refusal.New(refusal.InvalidRequest, "quoteId: give either a quote's id, or a cart with items and an address")
	}
	if !hasCart {
		id, err := order.ParseID(b.QuoteID)
		if err != nil || id.Seq != 0 {
			return 0, nil, refusal.New(refusal.NotFound, "quoteId: there is no quote %.40q", b.QuoteID)
		}
		return id.Order, nil, nil
	}
	cart, err := b.Cart.Checked()
	if err != nil {
		return 0, nil, err
	}
	return 0, cart, requireVersions(cart.Lines)
}

// Quote is the reply of POST /quotes.
type Quote struct {
	QuoteID   string       `json:"quoteId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	PlanHash  string       `json:"planHash"`
	Currency  string       `json:"currency"`
	Coupon    string       `json:"coupon,omitempty"`
	Schedule
	money.Sums
	Children []Part `json:"children"`
	Party
}

// Schedule is the times of a scheduled order, and absent from any other.
type Schedule struct {
	DeliverAt logtime.Time `json:"deliverAt,omitzero"`
	StartsAt  logtime.Time `json:"startsAt,omitzero"` // until when it cancels for free, with no hold on the card
}

// Part is a child as it is quoted.
type Part struct {
	Seq          int    `json:"seq"`
	RestaurantID string `json:"restaurantId"`
	MenuVersion  int    `json:"menuVersion"`
	Lines        []Line `json:"lines"`
	SurgePercent int64  `json:"surgePercent,omitzero"`
	money.Sums
}

// Line is some units of an item. Lines are numbered from 1 within their child.
type Line struct {
	Line      int                 `json:"line"`
	ItemID    string              `json:"itemId"`
	Name      string              `json:"name"`
	Options   map[string][]string `json:"options"`
	Note      string              `json:"note"`
	Quantity  int64               `json:"quantity"`
	UnitPrice int64               `json:"unitPrice"`
	Discount  int64               `json:"discount"`
	Tax       int64               `json:"tax"`
	Member    int                 `json:"member,omitzero"` // whose it is, in a group
}
