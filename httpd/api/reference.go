package api

// The types in this file are the parts of a declaration that only the OpenAPI file needs.

// Section is a chapter of the API reference, and a tag in the OpenAPI file.
type Section struct{ Name, Description string }

// Sections lists the chapters in the order in which they are shown.
var Sections = []*Section{
	catalogueSection, orderingSection, groupsSection, kitchensSection, couriersSection, paymentsSection,
	accountsSection, supportSection, EventsSection, citiesSection, cellsSection, routerSection,
}

// EventsSection is the chapter on webhooks, Kafka and the feed.
var EventsSection = &Section{
	"Events out",
	"A city's or a restaurant's events, for other systems. Each is delivered at least once, and in sequence for each order.",
}

var (
	catalogueSection = &Section{"Catalogue", "Restaurants, warehouses and their menus."}
	orderingSection  = &Section{"Ordering", "Pricing, placing, following and cancelling an order."}
	groupsSection    = &Section{"Groups", "Several customers fill one cart, which becomes one order."}
	kitchensSection  = &Section{"Kitchens", "What a restaurant's tablet does with the restaurant's part of each order."}
	couriersSection  = &Section{"Couriers", "Couriers' positions, offers and deliveries."}
	paymentsSection  = &Section{"Payments", "Cards, refunds and debts."}
	accountsSection  = &Section{"Accounts", "The ledger, statements and payouts."}
	supportSection   = &Section{"Support", "Finding orders, intervening in them, and suspending restaurants and couriers."}
	citiesSection    = &Section{"Cities", "Cities, their rules and coupons, and their current activity."}
	cellsSection     = &Section{"Cells", "The nodes that run a city, and its stored data. The `tiffin` command calls most of these."}
	routerSection    = &Section{"Router", "A router's probes, metrics and pages."}
)

// RequestSchema describes a request that differs from what its Go type suggests, as when several operations share a type and
// each uses only some of its fields. Fields are named as in JSON.
type RequestSchema struct {
	// Name and Description are those of the schema. By default they are the type's own.
	Name        string
	Description string
	// Of is a value of the type that is described. By default it is the operation's Request type, and a
	// RawJSON request without it is described as any object.
	Of any

	Required []string // by default no field is required
	Only     []string // by default every field is offered
	Without  string   // a field that must be absent

	// OneOf lists alternatives, of which a request must match exactly one. It takes the place of the three fields above.
	OneOf []RequestSchema
	// Inner lists schemas for types that are nested in the request. Each needs its Of.
	Inner []RequestSchema

	// Optional is set if a RawJSON request may be empty.
	Optional bool
	// Hidden is set if the operation uses no field of the type, so that the reference shows no body.
	Hidden bool
}

// Content is one media type of a reply. Its example is a string for text, a map for any JSON object, or nil for bytes.
type Content struct {
	MediaType string
	Example   any
}

// StreamMessage is one kind of server-sent event.
type StreamMessage struct {
	// Name is empty for an Event, which is sent as an unnamed message.
	Name string
	// Example is nil if the data is an empty object.
	Example any
}
