package api

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

const maxSearchText = 200 // characters, as in a name

// Search is the operation with which anyone can find a dish or a shop.
var Search = declare(Operation[None, SearchResults]{
	Route: Route{
		Name:   "search",
		Method: get,
		Path:   "/search",
		City:   CityAtQueryPoint,
		Parameters: []Parameter{
			query("lat", Latitude, "The latitude of the delivery address.").required(exampleDoor.Lat),
			query("lng", Longitude, "The longitude of the delivery address.").required(exampleDoor.Lng),
			query("q", Text, fmt.Sprintf("The name of a dish or a shop, in up to %d characters.", maxSearchText)).required("dosa"),
			query("diet", Text, "Only items that suit all these diets, with commas between: "+strings.Join(catalog.Diets, ", ")+"."),
			query("avoid", Text, "Only items that are stated to have none of these allergens, with commas between: "+
				strings.Join(catalog.Allergens, ", ")+"."),
			atTime,
			query("orderable", Boolean, "Leaves out the restaurants that would refuse an order."),
			cursor,
			limit(20, 50),
		},
		Section: catalogueSection,
		Summary: "Search for a dish or a shop among those that deliver to a point",
		Description: "Open shops come first, then the closest matches, and then the quickest. Case, accents and one typo in each " +
			"word do not matter. Sold-out items are left out. For a point outside every city there are no results. A parameter " +
			"that is not listed here is refused, except `_`, so that a misspelt filter is never ignored.",
	},
	ExampleReply: SearchResults{Results: []SearchResult{{
		RestaurantID: exampleRestaurantID,
		Name:         exampleRestaurantName,
		Kind:         catalog.KindRestaurant,
		ETAMinutes:   exampleListing.ETAMinutes,
		Open:         true,
		Orderable:    true,
		MenuVersion:  exampleMenuVersion,
		Items:        []FoundItem{{ItemID: exampleItem.ID, Name: exampleItem.Name, Price: exampleItem.Price}},
	}}},
})

// SearchResults is a page of the shops that a search has found.
type SearchResults struct {
	Results    []SearchResult `json:"results"`
	NextCursor *string        `json:"nextCursor"`
}

// SearchResult is a shop whose name matches, or that has items which do.
type SearchResult struct {
	RestaurantID string `json:"restaurantId"`
	Name         string `json:"name"`
	Kind         string `json:"kind" enum:"RestaurantKind"`
	// The address of the restaurant's picture, if it has one.
	ImageURL string `json:"imageUrl,omitempty"`
	// The estimated time to deliver to the point in the request.
	ETAMinutes int `json:"etaMinutes"`
	// True if the restaurant is within its opening hours and is not paused.
	Open   bool `json:"open"`
	Busy   bool `json:"busy"`
	Paused bool `json:"paused"`
	// True if the restaurant is open, has a menu, and is not full.
	Orderable bool `json:"orderable"`
	// The version of the menu that the items are from, or 0 if none has been published.
	MenuVersion int `json:"menuVersion"`
	// Up to ten items that match, the closest first. It is empty if only the shop's name matches.
	Items []FoundItem `json:"items"`
	// How many more items match.
	MoreItems int `json:"moreItems,omitzero"`
}

// FoundItem is an item that a search has found.
type FoundItem struct {
	ItemID string `json:"itemId"`
	Name   string `json:"name"`
	// The price without any choices.
	Price int64 `json:"price"`
}

// SearchTerms is what a search looks for.
type SearchTerms struct {
	Text         string
	Diets, Avoid []string
}

// ParseSearchTerms reads the query parameters q, diet and avoid. It refuses unknown parameters, since somebody with an
// allergy would otherwise take the results of a misspelt filter for safe.
func ParseSearchTerms(parameters iter.Seq2[[]byte, []byte]) (terms SearchTerms, err error) {
	var c refusal.Checker
	for key, value := range parameters {
		name := string(key)
		isDeclared := slices.ContainsFunc(Search.Parameters, func(p Parameter) bool { return p.Name == name })
		switch {
		case name == "q":
			terms.Text = string(value)
		case name == "diet":
			terms.Diets = append(terms.Diets, parseLabels(&c, name, string(value), catalog.Diets)...)
		case name == "avoid":
			terms.Avoid = append(terms.Avoid, parseLabels(&c, name, string(value), catalog.Allergens)...)
		case !isDeclared && name != "_":
			const unknown = "%.40s: unknown parameter; the filters are diet and avoid"
			return terms, refusal.New(refusal.InvalidRequest, unknown, strings.ToValidUTF8(name, "?"))
		}
	}
	switch {
	case strings.TrimSpace(terms.Text) == "":
		c.Fail("q", "is required")
	case !utf8.ValidString(terms.Text):
		c.Fail("q", "must be UTF-8")
	case utf8.RuneCountInString(terms.Text) > maxSearchText:
		c.Fail("q", "must have at most %d characters", maxSearchText)
	}
	return terms, c.Err()
}

func parseLabels(c *refusal.Checker, field, list string, known []string) (labels []string) {
	for typed := range strings.SplitSeq(list, ",") {
		label := strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(known, label) {
			c.Fail(field, "must be one of %s, not %.40q", strings.Join(known, ", "), typed)
			return nil
		}
		labels = append(labels, label)
	}
	return labels
}
