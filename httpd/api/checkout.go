package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// The operations that price a cart and place an order.
var (
	QuoteCart = declare(Operation[Cart, Quote]{
		Route: Route{
			Name:        "quote",
			Method:      post,
			Path:        "/quotes",
			Roles:       customers,
			City:        CityOfCheckout,
			Leader:      true,
			BodyLimit:   CartBodyBytes,
			Status:      http.StatusCreated,
			NoCityError: whyCartHasNoCity,
			Section:     orderingSection,
			Summary:     "Price a cart",
			Description: "The cart is split into children, one for each delivery, and its price holds until `expiresAt`. A " +
				"quote reserves nothing.",
			Errors:        pricingErrors,
			RequestSchema: &RequestSchema{Required: []string{"items", "address"}},
		},
		ExampleRequest: Cart{
			Items:   []CartItem{exampleCartItem},
			Address: exampleAddress,
			Coupon:  exampleCouponCode,
			Tip:     exampleSums.Tip,
		},
		ExampleReply: exampleQuote(),
	})

	PlaceOrder = declare(Operation[Checkout, Order]{
		Route: Route{
			Name:        "place",
			Method:      post,
			Path:        "/orders",
			Roles:       customers,
			City:        CityOfCheckout,
			Leader:      true,
			BodyLimit:   CartBodyBytes,
			Status:      http.StatusCreated,
			NeedsKey:    true,
			NoCityError: whyCheckoutHasNoCity,
			Section:     orderingSection,
			Summary:     "Place an order",
			Description: "The order starts as PENDING_PAYMENT, as PLACED if it costs nothing, or as SCHEDULED. The card is " +
				"authorised after the reply, so follow the order's stream: a declined card cancels the order, and " +
				"`payment.action` appears if the bank asks for 3-D Secure. A quote makes at most one order, and that " +
				"order has the quote's id.",
			Errors: slices.Concat(
				pricingErrors,
				[]refusal.Code{refusal.CashNotTaken},
				[]refusal.Code{refusal.QuoteUsed, refusal.WrongState, refusal.DebtOutstanding},
			),
			RequestSchema:    checkoutSchema,
			ReplyDescription: "The order, as it was when it was placed.",
			ReplyHeaders:     []Parameter{header("Location", "The order's path.").required(nil)},
		},
		ExampleRequest: Checkout{QuoteID: exampleOrderID, PaymentMethodID: exampleCardID},
		ExampleReply:   exampleOrder("PENDING_PAYMENT", 1, exampleChild("CREATED", 1)),
	})
)

// Cart is what a customer wants to order, and where it is to be delivered.
type Cart struct {
	// The restaurant of every item that does not name its own.
	RestaurantID string `json:"restaurantId,omitempty"`
	// The menu version of every item that does not give its own.
	MenuVersion int        `json:"menuVersion,omitzero"`
	Items       []CartItem `json:"items,omitempty" jsonschema:"minItems=1,maxItems=200"`
	Address     *Address   `json:"address,omitempty"`
	// A coupon's code, in any letter case.
	Coupon string `json:"coupon,omitempty" jsonschema:"maxLength=100"`
	// The tip, which goes to the couriers.
	Tip int64 `json:"tip,omitzero" jsonschema:"minimum=0,maximum=999999999999999"`
	// If this is true and one child fails, the other children are cancelled too.
	AllOrNothing bool `json:"allOrNothing,omitzero"`
	// Schedules the order for this time. Without it, the order is delivered as soon as possible.
	DeliverAt logtime.Time `json:"deliverAt,omitzero" jsonschema:"nullable"`
}

// CartItem is one line of a cart.
type CartItem struct {
	// The item's restaurant. It is required unless the cart names one.
	RestaurantID string `json:"restaurantId,omitempty"`
	// The version of the menu that the customer saw. A quote without one uses the current menu.
	MenuVersion int    `json:"menuVersion,omitzero"`
	ItemID      string `json:"itemId"`
	Quantity    int64  `json:"quantity" jsonschema:"minimum=1,maximum=1000000"`
	// The ids of the chosen options, by the id of their option group.
	Options map[string][]string `json:"options,omitempty" jsonschema:"maxProperties=30,maxItems=100"`
	// A note for the kitchen.
	Note string `json:"note,omitempty" jsonschema:"maxLength=500"`
}

// Address is where an order goes, and what its courier needs to know.
type Address struct {
	Point
	Text         string `json:"text,omitempty" jsonschema:"maxLength=500"`
	Name         string `json:"name,omitempty" jsonschema:"maxLength=200"`
	Phone        string `json:"phone,omitempty" jsonschema:"maxLength=50"`
	Instructions string `json:"instructions,omitempty" jsonschema:"maxLength=500"`
}

func (a *Address) checked() (order.Address, error) {
	if a == nil {
		return order.Address{}, missing("address")
	}
	location, err := a.Location("address.")
	address := order.Address{Location: location, Text: a.Text, Name: a.Name, Phone: a.Phone, Instructions: a.Instructions}
	return address, err
}

// linesOf converts a cart's items, and gives the cart's restaurant and menu version to those that name none.
func linesOf(items []CartItem, restaurantID string, menuVersion int) []order.CartLine {
	lines := make([]order.CartLine, len(items))
	for i, item := range items {
		line := order.CartLine{
			RestaurantID: cmp.Or(item.RestaurantID, restaurantID),
			MenuVersion:  item.MenuVersion,
			ItemID:       item.ItemID,
			Quantity:     item.Quantity,
			Note:         item.Note,
		}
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

// requireVersions refuses a line without a menu version. It is for lines that are paid for without a quote, where
// only the version says which prices the customer has seen.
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
	cart := &order.Cart{
		Lines:        linesOf(b.Items, b.RestaurantID, b.MenuVersion),
		Address:      address,
		Coupon:       FoldCouponCode(b.Coupon),
		Tip:          b.Tip,
		AllOrNothing: b.AllOrNothing,
		DeliverAt:    b.DeliverAt,
	}
	return cart, cart.Check()
}

// Checkout is a quote's id or a cart, and how to pay for it.
type Checkout struct {
	QuoteID string `json:"quoteId,omitempty"`
	Cart
	// The payment provider's id of a card, or `cash` to pay at the door. It is required unless the total is 0.
	PaymentMethodID string `json:"paymentMethodId,omitempty"`
	// Saves the card for later orders.
	SaveCard bool `json:"saveCard,omitzero"`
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
			return 0, nil, noQuote(b.QuoteID)
		}
		return id.Order, nil, nil
	}
	cart, err := b.Cart.Checked()
	if err != nil {
		return 0, nil, err
	}
	return 0, cart, requireVersions(cart.Lines)
}

// Quote is a cart that has been priced and split into children. Each of its sums is the total of its children's.
type Quote struct {
	QuoteID   string       `json:"quoteId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	// A hash that is the same for the same split and prices, whatever the order of the cart's lines.
	PlanHash string `json:"planHash"`
	Currency string `json:"currency"`
	Coupon   string `json:"coupon,omitempty"`
	Schedule
	money.Sums
	Children []Part `json:"children"`
	Party
}

// Schedule is the times of a scheduled order. Other orders have neither.
type Schedule struct {
	// When the order is to be delivered. Only a scheduled order has this.
	DeliverAt logtime.Time `json:"deliverAt,omitzero"`
	// When work on a scheduled order begins. Until then it can be cancelled for free, and there is no hold on the
	// card.
	StartsAt logtime.Time `json:"startsAt,omitzero"`
}

// Part is a child as it appears in a quote.
type Part struct {
	// The child's number in the order, counted from 1.
	Seq          int    `json:"seq"`
	RestaurantID string `json:"restaurantId"`
	// The restaurant's name at the time of the quote.
	RestaurantName string `json:"restaurantName"`
	MenuVersion    int    `json:"menuVersion"`
	Lines          []Line `json:"lines"`
	// The percentage by which a shortage of couriers has raised the fee.
	SurgePercent int64 `json:"surgePercent,omitzero"`
	money.Sums
}

// Line is a quantity of one item.
type Line struct {
	// The line's number in its child, counted from 1.
	Line    int                 `json:"line"`
	ItemID  string              `json:"itemId"`
	Name    string              `json:"name"`
	Options map[string][]string `json:"options"`
	// The same options by name, as the menu that was ordered from has them, and in its order.
	Choices  []Chosen `json:"choices"`
	Note     string   `json:"note"`
	Quantity int64    `json:"quantity"`
	// The price of one unit, including its options.
	UnitPrice int64 `json:"unitPrice"`
	Discount  int64 `json:"discount"`
	Tax       int64 `json:"tax"`
	// In a group order, the number of the member who ordered the line.
	Member int `json:"member,omitzero"`
}

// Chosen is a choice that a customer has made, in words.
type Chosen struct {
	Group string `json:"group"`
	Name  string `json:"name"`
}

// The refusals of a cart's items, and those of pricing a whole cart.
var itemErrors = []refusal.Code{
	refusal.StaleMenu,
	refusal.OutOfZone,
	refusal.UnknownItem,
	refusal.InvalidOptions,
	refusal.TooManyChildren,
}

var pricingErrors = slices.Concat(
	itemErrors,
	[]refusal.Code{
		refusal.ItemUnavailable,
		refusal.Closed,
		refusal.AtCapacity,
		refusal.CouponExhausted,
		refusal.CouponInvalid,
		refusal.BelowMinimum,
		refusal.QuoteExpired,
	},
)

var checkoutSchema = &RequestSchema{
	OneOf: []RequestSchema{
		{
			Name:        "QuoteCheckout",
			Description: "Places an order from a quote.",
			Required:    []string{"quoteId"},
			Only:        []string{"quoteId", "paymentMethodId", "saveCard"},
		},
		{
			Name: "CartCheckout",
			Description: "Prices a cart and places it in one step. Every item needs a `menuVersion`, either its own or the " +
				"cart's.",
			Required: []string{"items", "address"},
			Without:  "quoteId",
		},
	},
}

func whyCartHasNoCity(body []byte) error {
	var cart Cart
	if err := Decode(body, &cart); err != nil {
		return err
	}
	if _, err := cart.Checked(); err != nil {
		return err
	}
	return outsideEveryCity()
}

func whyCheckoutHasNoCity(body []byte) error {
	var checkout Checkout
	if err := Decode(body, &checkout); err != nil {
		return err
	}
	_, cart, err := checkout.Checked()
	if err != nil {
		return err
	}
	if cart == nil {
		return noQuote(checkout.QuoteID)
	}
	return outsideEveryCity()
}

func noQuote(id string) error {
	return refusal.New(refusal.NotFound, "quoteId: there is no quote %.40q", id)
}

func outsideEveryCity() error {
	return refusal.New(refusal.OutOfZone, "address: lies outside every city")
}
