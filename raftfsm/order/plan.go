package order

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// Quote is a priced plan that holds for a while. It never changes, and an order keeps it.
type Quote struct {
	ID           ID           `msg:"1"`
	CustomerID   string       `msg:"2"`
	ExpiresAt    logtime.Time `msg:"3"`
	Address      Address      `msg:"4"`
	AllOrNothing bool         `msg:"5,omitempty"`
	Plan         Plan         `msg:"6"`

	// For a scheduled order.
	DeliverAt logtime.Time `msg:"7,omitempty"`
	StartAt   logtime.Time `msg:"8,omitempty"`
	Slot      logtime.Time `msg:"9,omitempty"`
	SlotEnd   logtime.Time `msg:"11,omitempty"` // from version 2 on

	Party *GroupAtQuote `msg:"10,omitempty"` // for a group order
}

// SlotBounds returns when a scheduled order's slot starts and ends. Where the clocks change, it may not have the usual length.
func (q *Quote) SlotBounds(cityRules *rules.Rules) (start, end logtime.Time) {
	return q.Slot, cmp.Or(q.SlotEnd, q.Slot.Plus(cityRules.SlotSeconds))
}

// Plan is a cart split into the parts that become an order's children.
type Plan struct {
	Hash  [16]byte `msg:"1"` // of the sorted lines and the split's limits
	Parts []Part   `msg:"2"`

	Coupon            string `msg:"3,omitempty"` // its code
	RestaurantsCoupon bool   `msg:"4,omitempty"` // the restaurant funds the discount
	// TaxIncluded is the rule as it stood at the quote, which may not be as it stands at placement.
	TaxIncluded bool `msg:"5,omitempty"`
}

// Part is what one courier carries from one restaurant, and its share of the price.
type Part struct {
	RestaurantID string     `msg:"1"`
	MenuVersion  int        `msg:"2"`
	Lines        []Line     `msg:"3"`
	Sums         money.Sums `msg:"4"`
	Meters       int64      `msg:"5"`           // from the restaurant to the address
	PrepSeconds  int64      `msg:"6"`           // as the operator stated it
	BusySeconds  int64      `msg:"7,omitempty"` // added to estimates because the kitchen was busy
	SurgePercent int64      `msg:"8,omitempty"`
	GroupShares  []Share    `msg:"9,omitempty"`
	Load         Load       `msg:"10"`

	RestaurantName string `msg:"11,omitempty"` // from version 2 on
}

// Line is some units of an item, at the price of the moment of quoting.
type Line struct {
	ItemID    string      `msg:"1"`
	Name      string      `msg:"2"`
	Options   []Selection `msg:"3,omitempty"`
	Note      string      `msg:"4,omitempty"`
	Quantity  int64       `msg:"5"`
	UnitPrice int64       `msg:"6"`
	Discount  int64       `msg:"7,omitempty"`
	Tax       int64       `msg:"8,omitempty"`
	Member    int         `msg:"9,omitempty"` // whose it is, in a group
	// CommissionFree is the part of the line's amount that the restaurant does not earn, and so pays no commission on.
	CommissionFree int64 `msg:"10,omitempty"`
}

//msgp:ignore Seller

// Seller is what pricing needs to know of one of a cart's restaurants.
type Seller struct {
	Restaurant                        *catalog.Restaurant
	Menu                              *catalog.Menu
	Meters, BusySeconds, SurgePercent int64
}

// Sums is the price of the whole order: the sum of its parts' prices.
func (p *Plan) Sums() money.Sums {
	var sums money.Sums
	for i := range p.Parts {
		sums = sums.Plus(p.Parts[i].Sums)
	}
	return sums
}

// PartsFrom counts one restaurant's parts.
func (p *Plan) PartsFrom(restaurantID string) (count int) {
	for i := range p.Parts {
		if p.Parts[i].RestaurantID == restaurantID {
			count++
		}
	}
	return count
}

// menuLine is a cart line that has been found on a menu.
type menuLine struct {
	Line
	seller *Seller
	item   *catalog.Item
}

// NewPlan splits and prices a checked cart. sellers has each of the cart's restaurants.
// coupon is the cart's, or nil. The order of the cart's lines makes no difference.
// Only the leader calls it, and never an apply.
func NewPlan(cart *Cart, sellers map[string]*Seller, coupon *catalog.Coupon, cityRules *rules.Rules) (Plan, error) {
	plan, err := planWith(ownFees, cart, sellers, coupon, cityRules)
	if err != nil {
		return Plan{}, err
	}
	plan.markCommissionFree()
	for i := range plan.Parts {
		part := &plan.Parts[i]
		part.RestaurantName = sellers[part.RestaurantID].Restaurant.Profile.Name
	}
	return plan, nil
}

// planWith is the part of NewPlan that version 1 shares. Read version1_plan.go before you change what it gives.
func planWith(feesOf feeRule, cart *Cart, sellers map[string]*Seller, coupon *catalog.Coupon, cityRules *rules.Rules) (Plan, error) {
	menuLines, err := findOnMenus(cart, sellers)
	if err != nil {
		return Plan{}, err
	}
	slices.SortFunc(menuLines, compareMenuLines)
	bags, err := split(menuLines, cityRules)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{
		Hash:        hashInput(menuLines, cityRules),
		Parts:       price(bags, feesOf, cart.Tip, coupon, cityRules),
		TaxIncluded: cityRules.PricesIncludeTax,
	}
	if coupon != nil {
		plan.Coupon = catalog.CouponCode(cart.Coupon)
		plan.RestaurantsCoupon = coupon.RestaurantID != ""
	}
	if total := plan.Sums().Total; total > money.Max {
		return Plan{}, refusal.New(refusal.InvalidRequest, "items: with tax, fee and tip the total passes the limit of %d",
			refusal.Amount(money.Max))
	}
	return plan, nil
}

func findOnMenus(cart *Cart, sellers map[string]*Seller) ([]menuLine, error) {
	menuLines := make([]menuLine, len(cart.Lines))
	room := int64(money.Max)
	for i, line := range cart.Lines {
		seller := sellers[line.RestaurantID]
		item := seller.Menu.Item(line.ItemID)
		if item == nil {
			return nil, refusal.New(refusal.UnknownItem, "items[%d].itemId: the menu of %s has no %q", i, line.RestaurantID, line.ItemID)
		}
		options := canonical(line.Options)
		unit, refused := unitPrice(item, options)
		if refused != nil {
			refused.Detail = fmt.Sprintf("items[%d].%s", i, refused.Detail)
			return nil, refused
		}
		if unit > room/line.Quantity {
			return nil, refusal.New(refusal.InvalidRequest, "items[%d].quantity: the subtotal passes the limit of %d",
				i, refusal.Amount(money.Max))
		}
		room -= unit * line.Quantity
		menuLines[i] = menuLine{
			Line: Line{
				ItemID:    item.ID,
				Name:      item.Name,
				Options:   options,
				Note:      line.Note,
				Quantity:  line.Quantity,
				UnitPrice: unit,
				Member:    line.Member,
			},
			seller: seller,
			item:   item,
		}
	}
	return menuLines, nil
}

func compareMenuLines(a, b menuLine) int {
	return cmp.Or(
		strings.Compare(a.seller.Restaurant.ID, b.seller.Restaurant.ID),
		strings.Compare(a.ItemID, b.ItemID),
		slices.CompareFunc(a.Options, b.Options, compareSelections),
		strings.Compare(a.Note, b.Note),
		cmp.Compare(a.Quantity, b.Quantity),
		cmp.Compare(a.Member, b.Member),
	)
}

func hashInput(sorted []menuLine, cityRules *rules.Rules) [16]byte {
	input := make([]byte, 0, 1024)
	input = msgp.AppendInt64(input, cityRules.MaxItemsPerChild)
	input = msgp.AppendInt64(input, cityRules.MaxGramsPerChild)
	input = msgp.AppendInt(input, len(cityRules.KeepApart))
	for _, pair := range cityRules.KeepApart {
		input = msgp.AppendString(msgp.AppendString(input, pair[0]), pair[1])
	}
	for i := range sorted {
		input = msgp.AppendString(input, sorted[i].seller.Restaurant.ID)
		input = msgp.AppendInt(input, sorted[i].seller.Menu.Version)
		input, _ = sorted[i].MarshalMsg(input)
	}
	sum := sha256.Sum256(input)
	return [16]byte(sum[:16])
}
