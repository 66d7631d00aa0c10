package history

// The sandbox's cards whose behaviour changes where an order's money ends.
const (
	GoodCard         = "pm_card_visa"
	DeclinedCard     = "pm_card_chargeDeclined"
	ChallengedCard   = "pm_card_authenticationRequired" // needs 3-D Secure, and its owner never authenticates
	UncapturableCard = "pm_sandbox_capture_fails"
	MulticaptureCard = "pm_sandbox_multicapture"
)

// Cash stands in the place of a card for a customer who pays at the door.
const Cash = "cash"

// MaxOpenQuotes is how many quotes the manual lets one customer have open.
const MaxOpenQuotes = 20

// Purchase is what a customer asked for in one order.
type Purchase struct {
	// Reference tells a customer's purchases apart. It travels as the text of the address, so
	// an order can be traced to its purchase even if the reply to its placement was lost.
	Reference    string   `json:"reference"`
	Members      []Member `json:"members"` // the customer first, and then a group's guests as they joined
	Coupon       string   `json:"coupon,omitempty"`
	Tip          int64    `json:"tip,omitzero"`
	AllOrNothing bool     `json:"allOrNothing,omitzero"`
	// WhileInDebt is set if the customer had seen a debt of theirs, and had not tried to pay it.
	WhileInDebt bool `json:"whileInDebt,omitzero"`
	// WhileSuspended is set if support had suspended the customer, and had not tried to lift that.
	WhileSuspended bool `json:"whileSuspended,omitzero"`
	// LaterQuotes is how many more quotes the customer got between this one's and placing it.
	LaterQuotes int `json:"laterQuotes,omitzero"`
	// NeedsCode is set if the city was known to ask for hand-over codes by then.
	NeedsCode bool `json:"needsCode,omitzero"`
}

// QuoteIsDropped tells whether later quotes had taken the place of this one's before it was placed.
func (p *Purchase) QuoteIsDropped() bool { return p.LaterQuotes >= MaxOpenQuotes }

// IsCash tells whether the purchase is paid for at the door.
func (p *Purchase) IsCash() bool { return p.Members[0].Card == Cash }

// Member is one customer's part in a purchase.
type Member struct {
	CustomerID string `json:"customerId"`
	Card       string `json:"card,omitempty"` // empty if the host pays for them
	Items      []Item `json:"items"`
}

// MayFallIntoDebt tells whether the member pays in a way that can leave something unpaid.
func (m *Member) MayFallIntoDebt() bool { return m.Card == UncapturableCard || m.Card == Cash }

// Item is some units of a dish.
type Item struct {
	RestaurantID string `json:"restaurantId"`
	ItemID       string `json:"itemId"`
	Quantity     int64  `json:"quantity"`
}

// Payers counts the members who gave a card.
func (p *Purchase) Payers() int {
	payers := 0
	for _, member := range p.Members {
		if member.Card != "" {
			payers++
		}
	}
	return payers
}
