package catalog

import (
	"bytes"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// Limits of a menu that a cart must know too.
const (
	MaxOptionGroups = 30
	MaxChoices      = 100
)

const (
	maxItems = 5000
	maxTags  = 20
)

// Menu is one immutable version of what a restaurant sells.
type Menu struct {
	Version int    `msg:"1"`
	Items   []Item `msg:"2"`
}

// Item is one thing on a menu.
type Item struct {
	// An id made of ASCII letters, digits, `-`, `_` and `.`.
	ID    string `json:"id" msg:"1" jsonschema:"maxLength=100"`
	Name  string `json:"name" msg:"2" jsonschema:"maxLength=200"`
	Price int64  `json:"price" msg:"3"`
	// The tax rate, in hundredths of a per cent: 100 is 1%.
	TaxBasisPoints int64 `json:"taxBasisPoints,omitzero" msg:"4,omitempty" jsonschema:"minimum=0,maximum=10000"`
	// The weight of one unit. It is used to split a cart into children.
	Grams int64 `json:"grams,omitzero" msg:"5,omitempty"`
	// Labels such as `hot`, to which the rule `keepApart` refers.
	Tags    []string      `json:"tags,omitempty" msg:"6" jsonschema:"maxItems=20"`
	Options []OptionGroup `json:"options,omitempty" msg:"7" jsonschema:"maxItems=30"`
	// The heading under which the item is shown. Sections are shown in order of first appearance.
	Section     string `json:"section,omitempty" msg:"8,omitempty" jsonschema:"maxLength=200"`
	Description string `json:"description,omitempty" msg:"9,omitempty" jsonschema:"maxLength=2000"`
	// The tax rate in millionths, for one that `taxBasisPoints` cannot express: 88750 is 8.875%.
	// A menu that is read has it only for such a rate, and then has no `taxBasisPoints`.
	TaxPartsPerMillion int64 `json:"taxPartsPerMillion,omitzero" msg:"10,omitempty" jsonschema:"minimum=0,maximum=1000000"`
	// The `https` address of a picture of the item.
	ImageURL string `json:"imageUrl,omitempty" msg:"11,omitempty" jsonschema:"maxLength=2000"`
	// The allergens that the item may contain, with any of its choices. An empty list states that it has none.
	// If the field is absent, nothing is known. Each is one of `celery`, `crustaceans`, `eggs`, `fish`, `gluten`, `lupin`,
	// `milk`, `molluscs`, `mustard`, `peanuts`, `sesame`, `soy`, `sulphites` and `tree_nuts`.
	Allergens *[]string `json:"allergens,omitzero" msg:"12,omitempty" jsonschema:"maxItems=14"`
	// The diets that the item suits, of `halal`, `jain`, `kosher`, `vegan` and `vegetarian`.
	Diets []string `json:"diets,omitempty" msg:"13,omitempty" jsonschema:"maxItems=5"`
}

// OptionGroup is a question about an item. A customer answers it with between `min` and `max` of its choices.
type OptionGroup struct {
	ID      string   `json:"id" msg:"1"`
	Name    string   `json:"name" msg:"2"`
	Min     int64    `json:"min" msg:"3"`
	Max     int64    `json:"max" msg:"4"`
	Choices []Choice `json:"choices" msg:"5" jsonschema:"minItems=1,maxItems=100"`
}

// Choice is one of the answers in an option group.
type Choice struct {
	ID   string `json:"id" msg:"1"`
	Name string `json:"name" msg:"2"`
	// What the choice adds to the item's price.
	Price int64 `json:"price" msg:"3" jsonschema:"minimum=0,maximum=999999999999999"`
}

// Item finds an item by id, or returns nil.
func (m *Menu) Item(id string) *Item {
	for i := range m.Items {
		if m.Items[i].ID == id {
			return &m.Items[i]
		}
	}
	return nil
}

// Lists tells whether the menu has exactly these items, in this order.
func (m *Menu) Lists(items []Item) bool {
	have, _ := m.MarshalMsg(nil)
	want, _ := (&Menu{Version: m.Version, Items: items}).MarshalMsg(nil)
	return bytes.Equal(have, want)
}

// CheckItems refuses a menu that could not be sold from. Its items must have been through WithOneTaxRate.
func CheckItems(items []Item) error {
	c := refusal.Checker{Code: refusal.InvalidMenu}
	if len(items) == 0 {
		c.Fail("items", "a menu needs at least one item")
	}
	ids := uniqueIDs{}
	c.Each("items", len(items), maxItems, func(i int) {
		item := &items[i]
		ids.check(&c, item.ID, item.Name)
		c.Text("section", item.Section, 200)
		c.Text("description", item.Description, 2000)
		c.AmountRange("price", item.Price, 0, money.Max)
		c.Range("taxBasisPoints", item.TaxBasisPoints, 0, 10_000)
		c.Range("taxPartsPerMillion", item.TaxPartsPerMillion, 0, MaxTaxRate)
		if item.TaxBasisPoints != 0 && item.TaxPartsPerMillion != 0 {
			c.Fail("taxPartsPerMillion", DifferentTaxRates, item.TaxPartsPerMillion, item.TaxBasisPoints)
		}
		c.Range("grams", item.Grams, 0, 1_000_000_000)
		c.Each("tags", len(item.Tags), maxTags, func(j int) { c.Name("", item.Tags[j], 50) })
		item.checkLabels(&c)
		groupIDs := uniqueIDs{}
		c.Each("options", len(item.Options), MaxOptionGroups, func(j int) {
			groupIDs.check(&c, item.Options[j].ID, item.Options[j].Name)
			item.Options[j].check(&c)
		})
	})
	return c.Err()
}

func (g *OptionGroup) check(c *refusal.Checker) {
	if len(g.Choices) == 0 {
		c.Fail("choices", "a group needs at least one choice")
	}
	ids := uniqueIDs{}
	c.Each("choices", len(g.Choices), MaxChoices, func(i int) {
		ids.check(c, g.Choices[i].ID, g.Choices[i].Name)
		c.AmountRange("price", g.Choices[i].Price, 0, money.Max)
	})
	c.Range("min", g.Min, 0, int64(len(g.Choices)))
	c.Range("max", g.Max, max(g.Min, 1), MaxChoices)
}

type uniqueIDs map[string]bool

func (seen uniqueIDs) check(c *refusal.Checker, id, name string) {
	c.Slug("id", id)
	if seen[id] {
		c.Fail("id", "%q is used twice", id)
	}
	seen[id] = true
	c.Name("name", name, 200)
}
