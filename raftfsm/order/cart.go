package order

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// MaxCartLines is the most lines that a cart, and so a child, can have.
const MaxCartLines = 200

const maxQuantity = 1_000_000

// Cart is what a customer asks for.
type Cart struct {
	Lines        []CartLine   `msg:"1"`
	Address      Address      `msg:"2"`
	Coupon       string       `msg:"3,omitempty"`
	Tip          int64        `msg:"4,omitempty"`
	AllOrNothing bool         `msg:"5,omitempty"`
	DeliverAt    logtime.Time `msg:"6,omitempty"`
}

// CartLine is some units of one item.
type CartLine struct {
	RestaurantID string      `msg:"1"`
	MenuVersion  int         `msg:"2"` // 0: the current one
	ItemID       string      `msg:"3"`
	Quantity     int64       `msg:"4"`
	Options      []Selection `msg:"5,omitempty"`
	Note         string      `msg:"6,omitempty"`
	Member       int         `msg:"7,omitempty"` // whose it is, in a group
}

// Selection is the choices made in one option group.
type Selection struct {
	Group   string   `msg:"1"`
	Choices []string `msg:"2"`
}

// Address is where an order goes, and whom to ask for.
type Address struct {
	Location     catalog.Location `msg:"1"`
	Text         string           `msg:"2,omitempty"`
	Name         string           `msg:"3,omitempty"`
	Phone        string           `msg:"4,omitempty"`
	Instructions string           `msg:"5,omitempty"`
}

// Check refuses a cart that is malformed whatever the menus say.
func (cart *Cart) Check() error {
	var c refusal.Checker
	if len(cart.Lines) == 0 {
		c.Fail("items", "a cart needs at least one item")
	}
	CheckLines(&c, cart.Lines)
	cart.Address.Check(&c)
	CheckExtras(&c, cart.Coupon, cart.Tip)
	return c.Err()
}

// CheckLines notes what is malformed in a cart's items.
func CheckLines(c *refusal.Checker, lines []CartLine) {
	c.Each("items", len(lines), MaxCartLines, func(i int) {
		line := &lines[i]
		c.Name("restaurantId", line.RestaurantID, 100)
		c.Range("menuVersion", int64(line.MenuVersion), 0, 1<<31)
		c.Name("itemId", line.ItemID, 100)
		c.Range("quantity", line.Quantity, 1, maxQuantity)
		c.Text("note", line.Note, 500)
		c.Each("options", len(line.Options), catalog.MaxOptionGroups, func(j int) {
			c.Text("", line.Options[j].Group, 100)
			choices := line.Options[j].Choices
			c.Each("", len(choices), catalog.MaxChoices, func(k int) { c.Text("", choices[k], 100) })
		})
	})
}

// Check notes what is malformed in an address.
func (a *Address) Check(c *refusal.Checker) {
	a.Location.Check(c, "address.")
	c.Text("address.text", a.Text, 500)
	c.Text("address.name", a.Name, 200)
	c.Text("address.phone", a.Phone, 50)
	c.Text("address.instructions", a.Instructions, 500)
}

// CheckExtras notes what is malformed in a coupon's code or a tip.
func CheckExtras(c *refusal.Checker, coupon string, tip int64) {
	c.Text("coupon", coupon, 100)
	c.AmountRange("tip", tip, 0, money.Max)
}

// RestaurantIDs lists the cart's restaurants once each, in order of id.
func (cart *Cart) RestaurantIDs() []string {
	ids := make([]string, len(cart.Lines))
	for i := range cart.Lines {
		ids[i] = cart.Lines[i].RestaurantID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// CheckRestaurantCount refuses a cart that names more restaurants than an order may have children.
func (cart *Cart) CheckRestaurantCount(maxChildren int64) error {
	if count := len(cart.RestaurantIDs()); int64(count) > maxChildren {
		return refusal.New(refusal.TooManyChildren, "items: the cart names %d restaurants, and an order has at most %d deliveries",
			count, maxChildren)
	}
	return nil
}

// CheckCovered refuses a cart whose coupon applies to none of its lines. coupon may be nil.
func (cart *Cart) CheckCovered(coupon *catalog.Coupon) error {
	isCovered := func(line CartLine) bool { return coupon.Covers(line.RestaurantID) }
	if coupon == nil || slices.ContainsFunc(cart.Lines, isCovered) {
		return nil
	}
	return refusal.New(refusal.CouponInvalid, "coupon: %s holds only at %s, and the cart has nothing from there",
		catalog.CouponCode(cart.Coupon), coupon.RestaurantID)
}

// canonical returns the selections in their one normal form: sorted, and without empty groups.
func canonical(selections []Selection) []Selection {
	var sorted []Selection
	for _, selection := range selections {
		if len(selection.Choices) > 0 {
			choices := slices.Sorted(slices.Values(selection.Choices))
			sorted = append(sorted, Selection{Group: selection.Group, Choices: choices})
		}
	}
	slices.SortFunc(sorted, compareSelections)
	return sorted
}

func compareSelections(a, b Selection) int {
	return cmp.Or(strings.Compare(a.Group, b.Group), slices.Compare(a.Choices, b.Choices))
}

// unitPrice is the price of one unit with its options. Errors name a field of the line.
func unitPrice(item *catalog.Item, selections []Selection) (int64, *refusal.Error) {
	price := item.Price
	for _, selection := range selections {
		g := slices.IndexFunc(item.Options, func(group catalog.OptionGroup) bool { return group.ID == selection.Group })
		if g < 0 {
			return 0, refusal.New(refusal.InvalidOptions, "options.%s: %s has no such option group", selection.Group, item.ID)
		}
		choices := item.Options[g].Choices
		for i, id := range selection.Choices {
			c := slices.IndexFunc(choices, func(choice catalog.Choice) bool { return choice.ID == id })
			if c < 0 {
				return 0, refusal.New(refusal.InvalidOptions, "options.%s: there is no choice %q", selection.Group, id)
			}
			if i > 0 && id == selection.Choices[i-1] {
				return 0, refusal.New(refusal.InvalidOptions, "options.%s: %q is chosen twice", selection.Group, id)
			}
			price += choices[c].Price
		}
	}
	for _, group := range item.Options {
		var chosen int64
		for _, selection := range selections {
			if selection.Group == group.ID {
				chosen += int64(len(selection.Choices))
			}
		}
		if chosen < group.Min || chosen > group.Max {
			return 0, refusal.New(refusal.InvalidOptions,
				"options.%s: needs from %d to %d choices, not %d", group.ID, group.Min, group.Max, chosen)
		}
	}
	return price, nil
}
