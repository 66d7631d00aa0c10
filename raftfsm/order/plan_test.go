package order

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

var extras = catalog.OptionGroup{
	ID:      "extras",
	Max:     2,
	Choices: []catalog.Choice{{ID: "ghee", Price: 15}, {ID: "onion", Price: 5}, {ID: "salt"}},
}

var pantry = []catalog.Item{
	{ID: "dosa", Price: 105, TaxBasisPoints: 500, Tags: []string{"hot"}, Options: []catalog.OptionGroup{extras}},
	{ID: "tea", Price: 10, Options: []catalog.OptionGroup{{ID: "size", Min: 1, Max: 1, Choices: []catalog.Choice{{ID: "small"}}}}},
	{ID: "kulfi", Price: 60, Tags: []string{"Frozen"}},
	{ID: "rice", Price: 500, Grams: 6000},
	{ID: "anvil", Grams: 15_001},
	{ID: "napkin"},
	{ID: "water"},
	{ID: "gold", Price: money.Max},
}

func sellersOf(cart *Cart, items []catalog.Item) map[string]*Seller {
	sellers := map[string]*Seller{}
	for _, id := range cart.RestaurantIDs() {
		sellers[id] = &Seller{Restaurant: &catalog.Restaurant{ID: id}, Menu: &catalog.Menu{Version: 1, Items: items}}
	}
	return sellers
}

func cartLine(restaurantID, itemID string, quantity int64, options ...Selection) CartLine {
	return CartLine{RestaurantID: restaurantID, ItemID: itemID, Quantity: quantity, Options: options}
}

func choose(group string, choices ...string) Selection {
	return Selection{Group: group, Choices: choices}
}

func planOf(cityRules rules.Rules, tip int64, lines ...CartLine) (Plan, error) {
	cart := &Cart{Lines: lines, Tip: tip}
	return NewPlan(cart, sellersOf(cart, pantry), nil, &cityRules)
}

func TestSplit(t *testing.T) {
	for want, lines := range map[string][]CartLine{
		"a: 1 dosa | b: 1 dosa":                        {cartLine("b", "dosa", 1), cartLine("a", "dosa", 1)},
		"a: 1 kulfi 1 water | a: 1 dosa":               {cartLine("a", "dosa", 1), cartLine("a", "kulfi", 1), cartLine("a", "water", 1)},
		"a: 30 water":                                  {cartLine("a", "water", 30)},
		"a: 30 water | a: 1 water":                     {cartLine("a", "water", 31)},
		"a: 2 rice | a: 2 rice | a: 1 rice":            {cartLine("a", "rice", 5)},
		"a: 20 napkin | a: 20 water":                   {cartLine("a", "water", 20), cartLine("a", "napkin", 20)},
		"a: 20 dosa 10 napkin | a: 10 napkin 20 water": {cartLine("a", "water", 20), cartLine("a", "napkin", 20), cartLine("a", "dosa", 20)},
	} {
		plan, err := planOf(rules.Default(), 0, lines...)
		var parts []string
		for _, part := range plan.Parts {
			words := []string{part.RestaurantID + ":"}
			for _, line := range part.Lines {
				words = append(words, fmt.Sprint(line.Quantity), line.ItemID)
			}
			parts = append(parts, strings.Join(words, " "))
		}
		if got := strings.Join(parts, " | "); got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestSums(t *testing.T) {
	for included, want := range map[bool][]money.Sums{
		false: {{Subtotal: 250, Tax: 13, Fee: 33, Tip: 3, Total: 299}, {Subtotal: 500, Fee: 67, Tip: 7, Total: 574}},
		true:  {{Subtotal: 250, Tax: 12, Fee: 33, Tip: 3, Total: 286}, {Subtotal: 500, Fee: 67, Tip: 7, Total: 574}},
	} {
		cityRules := rules.Default()
		cityRules.DeliveryFee, cityRules.PricesIncludeTax = 100, included
		plan, err := planOf(cityRules, 10, cartLine("a", "dosa", 2, choose("extras", "onion", "ghee")), cartLine("b", "rice", 1))
		if err != nil || !slices.EqualFunc(plan.Parts, want, func(part Part, sums money.Sums) bool { return part.Sums == sums }) {
			t.Errorf("tax included %t: got %+v, %v", included, plan.Parts, err)
		}
	}
}

func TestRefusedPlans(t *testing.T) {
	for want, lines := range map[string][]CartLine{
		"unknown_item: items[1].itemId":                              {cartLine("a", "dosa", 1), cartLine("a", "pizza", 1)},
		"invalid_options: items[0].options.size: dosa has no such":   {cartLine("a", "dosa", 1, choose("size", "small"))},
		"invalid_options: items[0].options.size: needs from 1 to 1":  {cartLine("a", "tea", 1)},
		"invalid_options: items[0].options.extras: there is no":      {cartLine("a", "dosa", 1, choose("extras", "jam"))},
		"invalid_options: items[0].options.extras: needs from 0":     {cartLine("a", "dosa", 1, choose("extras", "ghee", "onion", "salt"))},
		`invalid_options: items[0].options.extras: "ghee" is chosen`: {cartLine("a", "dosa", 1, choose("extras", "ghee", "ghee"))},
		"too_many_children: items: one anvil weighs":                 {cartLine("a", "anvil", 1)},
		"too_many_children: items: the cart needs more than 5":       {cartLine("a", "water", 121), cartLine("b", "water", 1)},
		"too_many_children: items: the cart needs more":              {cartLine("a", "water", maxQuantity)},
		"invalid_request: items[0].quantity: the subtotal passes":    {cartLine("a", "gold", maxQuantity)},
		"invalid_request: items[1].quantity: the subtotal passes":    {cartLine("a", "gold", 1), cartLine("b", "kulfi", 1)},
		"invalid_request: items: with tax, fee and tip":              {cartLine("a", "gold", 1)},
	} {
		if _, err := planOf(rules.Default(), 1, lines...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCartChecks(t *testing.T) {
	for want, spoil := range map[string]func(*Cart){
		"<nil>":                               func(*Cart) {},
		"invalid_request: items: a cart":      func(c *Cart) { c.Lines = nil },
		"too_large: items: has 201":           func(c *Cart) { c.Lines = slices.Repeat(c.Lines, 201) },
		"invalid_request: items[0].quantity:": func(c *Cart) { c.Lines[0].Quantity = 0 },
		"invalid_request: items[0].itemId:":   func(c *Cart) { c.Lines[0].ItemID = "" },
		"invalid_request: address.lat:":       func(c *Cart) { c.Address.Location.Lat = 91 },
		"invalid_request: tip:":               func(c *Cart) { c.Tip = -1 },
	} {
		cart := Cart{Lines: []CartLine{cartLine("a", "dosa", 1)}}
		spoil(&cart)
		if got := fmt.Sprint(cart.Check()); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
