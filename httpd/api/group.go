package api

import (
	"net/http"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// The operations on group orders.
var (
	OpenGroup = declare(Operation[GroupBody, Membership]{
		Route: Route{
			Name:        "openGroup",
			Method:      post,
			Path:        "/groups",
			Roles:       customers,
			City:        CityOfCheckout,
			Leader:      true,
			BodyLimit:   longTextBodyBytes,
			Status:      http.StatusCreated,
			NoCityError: whyGroupHasNoCity,
			Section:     groupsSection,
			Summary:     "Open a group",
			Description: "The caller becomes the host, and passes the `groupId` and the `invitation` on to the guests.",
			Errors:      []refusal.Code{refusal.AtCapacity, refusal.OutOfZone},
		},
		ExampleRequest: GroupBody{Address: exampleAddress, Name: exampleHost.Name},
		ExampleReply:   exampleHostMembership(1),
	})

	GetGroup = declare(Operation[None, Group]{
		Route: Route{
			Name:        "getGroup",
			Method:      get,
			Path:        "/groups/{id}",
			Roles:       customersAndStaff,
			City:        CityInGroupID,
			Parameters:  []Parameter{stale},
			Section:     groupsSection,
			Summary:     "Read a group",
			Description: "A customer can read a group only if they are a member of it.",
		},
		ExampleReply: Group{
			Membership: exampleHostMembership(3),
			Currency:   exampleCurrency,
			Address:    exampleAddress,
			Members: []GroupMember{
				{Member: exampleHost},
				{Member: exampleGuest, Items: []CartItem{exampleCartItem}, Subtotal: exampleSums.Subtotal},
			},
		},
	})

	JoinGroup = declare(Operation[JoinBody, Membership]{
		Route: Route{
			Name:        "joinGroup",
			Method:      post,
			Path:        "/groups/{id}/members",
			Roles:       customers,
			City:        CityInGroupID,
			Leader:      true,
			Section:     groupsSection,
			Summary:     "Join a group",
			Description: "A group has at most 50 members.",
			Errors:      []refusal.Code{refusal.QuoteUsed, refusal.AtCapacity},
		},
		ExampleRequest: JoinBody{Invitation: exampleInvitation, Name: exampleGuest.Name},
		ExampleReply:   exampleGuestMembership(2),
	})

	RemoveGroupMember = declare(Operation[None, Membership]{
		Route: Route{
			Name:       "removeGroupMember",
			Method:     del,
			Path:       "/groups/{id}/members/{member}",
			Roles:      customers,
			City:       CityInGroupID,
			Leader:     true,
			Parameters: []Parameter{inPath("member", PositiveInteger, "The member's number. The host is 1.", 2)},
			Section:    groupsSection,
			Summary:    "Leave a group, or remove a member",
			Description: "Only the host may remove another member, and doing so changes the invitation. If the host leaves, " +
				"the group is closed.",
			Errors: []refusal.Code{refusal.QuoteUsed},
		},
		ExampleReply: exampleHostMembership(4),
	})

	PutGroupItems = declare(Operation[GroupItemsBody, Membership]{
		Route: Route{
			Name:      "putGroupItems",
			Method:    put,
			Path:      "/groups/{id}/items",
			Roles:     customers,
			City:      CityInGroupID,
			Leader:    true,
			BodyLimit: CartBodyBytes,
			Section:   groupsSection,
			Summary:   "Replace the caller's items",
			Description: "Every item needs a `menuVersion`. A guest who gives a card pays for their own items, and the host " +
				"pays for the rest.",
			Errors: slices.Concat(itemErrors, []refusal.Code{
				refusal.QuoteUsed, refusal.ItemUnavailable, refusal.Closed, refusal.CashNotTaken, refusal.DebtOutstanding,
			}),
		},
		ExampleRequest: GroupItemsBody{Items: []CartItem{exampleCartItem}},
		ExampleReply:   exampleGuestMembership(3),
	})

	QuoteGroup = declare(Operation[GroupQuoteBody, Quote]{
		Route: Route{
			Name:    "quoteGroup",
			Method:  post,
			Path:    "/groups/{id}/quotes",
			Roles:   customers,
			City:    CityInGroupID,
			Leader:  true,
			Status:  http.StatusCreated,
			Section: groupsSection,
			Summary: "Price a group's cart",
			Description: "Only the host may ask for a quote, and the host then places it like any other. The quote stops being " +
				"valid if a member changes their items or leaves.",
			Errors: slices.Concat(pricingErrors, []refusal.Code{refusal.QuoteUsed, refusal.WrongState}),
		},
		ExampleRequest: GroupQuoteBody{Coupon: exampleCouponCode, Tip: exampleSums.Tip},
		ExampleReply:   exampleGroupQuote(),
	})
)

// GroupBody is where and when a group's order is to be delivered.
type GroupBody struct {
	Address *Address `json:"address" jsonschema:"required"`
	// Schedules the order for this time. Without it, the order is delivered as soon as possible.
	DeliverAt logtime.Time `json:"deliverAt,omitzero" jsonschema:"nullable"`
	// The host's name, as the other members see it.
	Name string `json:"name,omitempty" jsonschema:"maxLength=100"`
}

// CheckedAddress returns the address, or says what is malformed.
func (b *GroupBody) CheckedAddress() (order.Address, error) { return b.Address.checked() }

// JoinBody is what a guest needs to join a group.
type JoinBody struct {
	Invitation string `json:"invitation"`
	// The guest's name, as the other members see it.
	Name string `json:"name,omitempty" jsonschema:"maxLength=100"`
}

// GroupItemsBody is all of one member's items.
type GroupItemsBody struct {
	RestaurantID string     `json:"restaurantId,omitempty"`
	MenuVersion  int        `json:"menuVersion,omitzero"`
	Items        []CartItem `json:"items" jsonschema:"maxItems=200"`
	// The card with which a guest pays for their own items. Without this field their card stays as it was, and an
	// empty string leaves the bill to the host.
	PaymentMethodID *string `json:"paymentMethodId,omitzero"`
	// Saves the card for later orders.
	SaveCard bool `json:"saveCard,omitzero"`
}

// Lines returns the items as cart lines. An empty list is allowed, but a missing one is refused.
func (b *GroupItemsBody) Lines() ([]order.CartLine, error) {
	if b.Items == nil {
		return nil, missing("items")
	}
	lines := linesOf(b.Items, b.RestaurantID, b.MenuVersion)
	return lines, requireVersions(lines)
}

// GroupQuoteBody is what the host adds to a group's cart before it is priced.
type GroupQuoteBody struct {
	// A coupon's code, in any letter case.
	Coupon string `json:"coupon,omitempty" jsonschema:"maxLength=100"`
	// The tip, which the host pays.
	Tip int64 `json:"tip,omitzero" jsonschema:"minimum=0,maximum=999999999999999"`
	// If this is true and one child fails, the other children are cancelled too.
	AllOrNothing bool `json:"allOrNothing,omitzero"`
}

// Membership is the caller's membership of a group.
type Membership struct {
	GroupID   string       `json:"groupId"`
	Version   int          `json:"version"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	// The caller's number in the group. The host is 1.
	Member int `json:"member,omitzero"`
	// The number of the member who pays for the caller's items.
	PaidBy int `json:"paidBy,omitzero"`
	// The code with which guests join. Only the host sees it.
	Invitation string `json:"invitation,omitempty"`
}

// Group is a group and its cart.
type Group struct {
	Membership
	Currency  string       `json:"currency"`
	Address   *Address     `json:"address" jsonschema:"required"`
	DeliverAt logtime.Time `json:"deliverAt,omitzero"`
	// The order that the group has become. It is null until then.
	OrderID *string       `json:"orderId"`
	Members []GroupMember `json:"members"`
}

// Member is one customer in a group.
type Member struct {
	Member int    `json:"member"`
	Name   string `json:"name"`
	// The number of the member who pays for this member's items.
	PaidBy int `json:"paidBy"`
	// The member's customer id. Only staff and that customer see it.
	CustomerID string `json:"customerId,omitempty"`
}

// GroupMember is a member of a group, with what they have put in the cart.
type GroupMember struct {
	Member
	Items    []CartItem `json:"items"`
	Subtotal int64      `json:"subtotal"`
	// True if a menu has changed, so that the member must send their items again at the new prices.
	StaleMenu bool `json:"staleMenu"`
	// What the member would pay according to the latest quote, while that quote is valid.
	Share *money.Sums `json:"share,omitempty"`
}

// Party is the members of a group's quote or order. Other quotes and orders have neither field.
type Party struct {
	GroupID string `json:"groupId,omitempty"`
	// In a group order, what each member pays. The shares add up to the order's sums.
	Members []Share `json:"members,omitempty"`
}

// Share is a member of a group, with everything that they pay.
type Share struct {
	Member
	money.Sums
	Refunded int64 `json:"refunded"`
	// The member's payment. Only staff and that customer see it.
	Payment *Payment `json:"payment,omitempty"`
}

func whyGroupHasNoCity(body []byte) error {
	var group GroupBody
	if err := Decode(body, &group); err != nil {
		return err
	}
	if _, err := group.CheckedAddress(); err != nil {
		return err
	}
	return outsideEveryCity()
}

const exampleInvitation = "K7Q2M4XW6PZB3RDT5NVH2YCJ4A"

var (
	exampleHost  = Member{Member: 1, Name: "Front desk", PaidBy: 1, CustomerID: exampleCustomerID}
	exampleGuest = Member{Member: 2, Name: "Accounts", PaidBy: 1}
)

func exampleHostMembership(version int) Membership {
	return Membership{GroupID: exampleGroupID, Version: version, ExpiresAt: minute(220), Member: 1, PaidBy: 1, Invitation: exampleInvitation}
}

func exampleGuestMembership(version int) Membership {
	return Membership{GroupID: exampleGroupID, Version: version, ExpiresAt: minute(220), Member: 2, PaidBy: 1}
}

func exampleGroupQuote() Quote {
	quote := exampleQuote()
	quote.Children[0].Lines[0].Member = exampleGuest.Member
	quote.Party = Party{GroupID: exampleGroupID, Members: []Share{{Member: exampleHost, Sums: exampleSums}, {Member: exampleGuest}}}
	return quote
}
