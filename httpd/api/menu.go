package api

import (
	"cmp"
	"fmt"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations on menus.
var (
	GetMenu = declare(Operation[None, Menu]{
		Route: Route{
			Name:   "getMenu",
			Method: get,
			Path:   "/restaurants/{id}/menus/{version}",
			City:   CityInPartyID,
			Cache:  CacheForever,
			Parameters: []Parameter{
				inPath("version", PositiveInteger, "The menu's version.", exampleMenuVersion),
				ifNoneMatch,
			},
			Section:      catalogueSection,
			Summary:      "Read one version of a menu",
			Description:  "A version never changes, so the reply may be cached for a year.",
			ReplyHeaders: []Parameter{ETagHeader},
		},
		ExampleReply: exampleMenu,
	})

	PutMenu = declare(Operation[MenuBody, Published]{
		Route: Route{
			Name:      "putMenu",
			Method:    put,
			Path:      "/restaurants/{id}/menu",
			Roles:     restaurants,
			City:      CityInPartyID,
			Leader:    true,
			BodyLimit: MaxLargeBodyBytes,
			Section:   catalogueSection,
			Summary:   "Publish a menu",
			Description: "Carts and quotes that use the previous version become stale. Publishing an unchanged menu does not " +
				"make a new version.",
			Errors:        []refusal.Code{refusal.InvalidMenu},
			RequestSchema: menuSchema,
		},
		ExampleRequest: NewMenuBody(exampleMenu.Items),
		ExampleReply:   Published{MenuVersion: exampleMenuVersion},
	})

	PutAvailability = declare(Operation[Availability, Availability]{
		Route: Route{
			Name:        "putAvailability",
			Method:      put,
			Path:        "/restaurants/{id}/items/{itemId}/availability",
			Roles:       restaurants,
			City:        CityInPartyID,
			Leader:      true,
			Parameters:  []Parameter{inPath("itemId", Text, "The item's id on the current menu.", exampleItem.ID)},
			Section:     catalogueSection,
			Summary:     "Mark an item as sold out, or as available",
			Description: "This does not make a new version of the menu.",
		},
		ExampleRequest: exampleSoldOut,
		ExampleReply:   exampleSoldOut,
	})
)

// MenuBody is a whole menu to publish.
type MenuBody struct {
	Items []ItemBody `json:"items" jsonschema:"minItems=1,maxItems=5000"`
}

// Priced returns the items, or refuses the first one that has no price or two different tax rates.
func (b *MenuBody) Priced() ([]catalog.Item, error) {
	items := make([]catalog.Item, len(b.Items))
	for i, item := range b.Items {
		if item.Price == nil {
			return nil, missing(fmt.Sprintf("items[%d].price", i))
		}
		next := item.Item
		next.Price = *item.Price
		next.TaxBasisPoints = *cmp.Or(item.TaxBasisPoints, new(int64))
		next.TaxPartsPerMillion = *cmp.Or(item.TaxPartsPerMillion, new(int64))
		if len(next.Diets) == 0 {
			next.Diets = nil // An empty list says the same as none, so it must not make a new version.
		}
		givesBoth := item.TaxBasisPoints != nil && item.TaxPartsPerMillion != nil
		if givesBoth && !next.TaxRatesAgree() {
			return nil, refusal.New(refusal.InvalidMenu, "items[%d].taxPartsPerMillion: "+catalog.DifferentTaxRates,
				i, next.TaxPartsPerMillion, next.TaxBasisPoints)
		}
		items[i] = next.WithOneTaxRate()
	}
	return items, nil
}

// ItemBody is an item to publish.
//
// Its price is a pointer so that a price which was left out by mistake does not make the item free.
// Its tax rates are pointers so that a 0 beside another rate is seen to contradict it.
type ItemBody struct {
	catalog.Item
	Price *int64 `json:"price" jsonschema:"required,minimum=0,maximum=999999999999999"`
	// The tax rate, in hundredths of a per cent: 100 is 1%.
	TaxBasisPoints *int64 `json:"taxBasisPoints,omitempty" jsonschema:"minimum=0,maximum=10000"`
	// The tax rate in millionths: 88750 is 8.875%. If `taxBasisPoints` is given too, it must be the same rate.
	TaxPartsPerMillion *int64 `json:"taxPartsPerMillion,omitempty" jsonschema:"minimum=0,maximum=1000000"`
}

// NewMenuBody returns the body that publishes the given items.
func NewMenuBody(items []catalog.Item) MenuBody {
	body := MenuBody{Items: make([]ItemBody, len(items))}
	for i, item := range items {
		body.Items[i] = ItemBody{Item: item, Price: &item.Price}
		if item.TaxBasisPoints != 0 {
			body.Items[i].TaxBasisPoints = &item.TaxBasisPoints
		}
		if item.TaxPartsPerMillion != 0 {
			body.Items[i].TaxPartsPerMillion = &item.TaxPartsPerMillion
		}
	}
	return body
}

// Published is the version that a published menu was given. Versions are counted from 1.
type Published struct {
	MenuVersion int `json:"menuVersion"`
}

// Menu is one version of a menu.
type Menu struct {
	RestaurantID string `json:"restaurantId"`
	MenuVersion  int    `json:"menuVersion"`
	Currency     string `json:"currency"`
	// The items are always present, except that a `stale_menu` problem may leave them out.
	Items []catalog.Item `json:"items,omitempty"`
}

// Availability says whether an item can be ordered.
type Availability struct {
	Available *bool `json:"available" jsonschema:"required"`
	// When a sold-out item becomes available again by itself.
	Until logtime.Time `json:"until,omitzero"`
}

var menuSchema = &RequestSchema{
	Required: []string{"items"},
	Inner: []RequestSchema{
		{
			Of:          catalog.OptionGroup{},
			Name:        "OptionGroupBody",
			Description: "An option group to publish. `min` is 0 by default.",
			Required:    []string{"id", "name", "max", "choices"},
		},
		{
			Of:          catalog.Choice{},
			Name:        "ChoiceBody",
			Description: "A choice to publish. It is free by default.",
			Required:    []string{"id", "name"},
		},
	},
}

var exampleSoldOut = Availability{Available: new(false), Until: minute(240)}
