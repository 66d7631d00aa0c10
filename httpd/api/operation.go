package api

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Operation is the declaration of one operation. Request and Reply are the types of its two bodies.
type Operation[Request, Reply any] struct {
	Route

	// The examples are shown in the OpenAPI file, and the access tests send the request where they need a body.
	ExampleRequest Request
	ExampleReply   Reply
}

// None is the type of a request or reply that has no JSON body. A write may still send an empty object.
type None struct{}

// RawJSON is the type of a request whose handler needs the body exactly as it was sent.
type RawJSON []byte

// Route is the part of a declaration that does not depend on the types of the bodies.
type Route struct {
	// Name labels the operation's metrics. In camel case it is the OpenAPI operationId.
	Name   string
	Method string
	Path   string
	// Roles lists who may call the operation. If it is nil, anyone may, without a token.
	Roles []order.Role
	// City says how a router finds the city that a request is for.
	City Locator

	// Status is the status of a success. By default it is 200, or 204 if there is no reply.
	Status int
	// Leader is set if only the leader can serve the operation.
	Leader bool
	// ByRouter is set if a router answers by itself, without asking a node. City is then left out, and its handler in
	// router/own.go must check the Roles itself.
	ByRouter bool
	// ServedBeforeFirstLeader is set if a node answers even though it has never heard from a leader.
	ServedBeforeFirstLeader bool
	// Stream is set if the reply is server-sent events.
	Stream bool
	// Download is set if the reply is a file of any size.
	Download bool
	// NeedsKey is set if a request must have an Idempotency-Key.
	NeedsKey bool
	// IgnoresKey is set for a write that does not go through the log, where an Idempotency-Key has no effect.
	IgnoresKey bool
	// BodyLimit is the most bytes that a request's body may have. By default it is UsualBodyBytes, or TinyBodyBytes
	// if the operation takes no body.
	BodyLimit int
	// Cache says how long routers and apps may keep a reply. It is only for reads that need no token.
	Cache Caching
	// Batch names the kind of batch in which a router may send concurrent requests to a node.
	Batch Batching
	// Timeout replaces a router's usual time limits, for an operation that is slow by nature.
	Timeout time.Duration
	// NoCityError is required with CityOfCheckout. It returns the refusal for a body that leads to no city.
	NoCityError func(body []byte) error
	// Parameters lists the query parameters, the headers, and the path parameters other than {id}. Those that follow
	// from the fields above, such as Idempotency-Key, are left out. They are not only for the reference: a limit
	// sets the page sizes, and the query of a report is checked against them (see IsReport).
	Parameters []Parameter
	// Section is the part of the reference that has the operation.
	Section *Section

	// The remaining fields are read only for the OpenAPI file and by tests.

	Summary     string
	Description string
	// Errors lists the refusals that are particular to the operation. The common ones are added for it.
	Errors []refusal.Code
	// RequestSchema is needed if the Request type does not show what a request may contain.
	RequestSchema *RequestSchema
	// ReplyDescription replaces the comment of the Reply type.
	ReplyDescription string
	ReplyHeaders     []Parameter
	// ReplyContent lists the forms of a successful reply other than the Reply type as JSON.
	ReplyContent []Content
	// Messages has an example of each kind of message that a stream sends.
	Messages []StreamMessage

	exampleRequest, exampleReply any
}

// Locator says which part of a request names its city.
type Locator uint8

// The locators.
const (
	CityInID         Locator = iota + 1 // {id} is the city's id
	CityInPartyID                       // {id} is a restaurant's or courier's id, <city>.<slug>
	CityInOrderID                       // {id} is an order's or a child's id
	CityInGroupID                       // {id} is a group's id
	CityInQuery                         // the query parameter city
	CityAtQueryPoint                    // the query parameters lat and lng; outside every city, a router makes the empty reply
	CityOfCheckout                      // the body's quoteId, or else its address; such requests wait in the queue for new orders
	EveryCity                           // a router asks every city, and merges the replies, which must be Found
)

// Caching says how long a reply may be kept.
type Caching uint8

// The kinds of caching. By default a reply is not kept.
const (
	CacheBriefly Caching = iota + 1 // for BrowseLife
	CacheForever                    // the reply never changes, and has an ETag
)

// Batching is a kind of batch that a node accepts from routers.
type Batching uint8

// The kinds of batch. By default a request is sent by itself.
const (
	BatchOfPositions Batching = iota + 1 // sent to PositionsPath
	BatchOfOrders                        // sent to OrdersPath
)

// These are filled by declare while the package is initialised, and never change afterwards.
var (
	// Routes lists the operations that nodes serve.
	Routes []*Route
	// RouterRoutes lists the operations that a router answers by itself.
	RouterRoutes []*Route
)

// declare fills in an operation's defaults, and adds it to Routes or RouterRoutes.
func declare[Request, Reply any](operation Operation[Request, Reply]) *Operation[Request, Reply] {
	route := &operation.Route
	route.exampleRequest = operation.ExampleRequest
	route.exampleReply = operation.ExampleReply

	route.BodyLimit = cmp.Or(route.BodyLimit, route.defaultBodyLimit())
	if route.Status == 0 {
		route.Status = http.StatusOK
		if route.exampleReply == any(None{}) && !route.Stream && route.ReplyContent == nil {
			route.Status = http.StatusNoContent
		}
	}
	if route.ByRouter {
		RouterRoutes = append(RouterRoutes, route)
	} else {
		Routes = append(Routes, route)
	}
	return &operation
}

// Decode reads the body of a request. The body of a GET is ignored.
func (o *Operation[Request, Reply]) Decode(body []byte) (Request, error) {
	var request Request
	if o.Method == get {
		return request, nil
	}
	if raw, isRaw := any(&request).(*RawJSON); isRaw {
		*raw = body
		if o.RequestSchema == nil || o.RequestSchema.Of == nil {
			return request, nil
		}
		return request, checkLists(JSONText(body), reflect.TypeOf(o.RequestSchema.Of))
	}
	err := Decode(body, &request)
	return request, err
}

// Examples returns the operation's ExampleRequest and ExampleReply.
func (r *Route) Examples() (request, reply any) { return r.exampleRequest, r.exampleReply }

// Pattern returns the path as the mux needs it.
func (r *Route) Pattern() string {
	if slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return p.RestOfPath }) {
		return strings.TrimSuffix(r.Path, "}") + ":*}"
	}
	return r.Path
}

// The sets of roles that declarations use. An operator may do whatever support or a restaurant may.
var (
	operators           = []order.Role{order.Operator}
	staff               = []order.Role{order.Support, order.Operator}
	customers           = []order.Role{order.Customer}
	couriers            = []order.Role{order.Courier}
	restaurants         = []order.Role{order.Restaurant, order.Operator}
	customersAndStaff   = []order.Role{order.Customer, order.Support, order.Operator}
	couriersAndStaff    = []order.Role{order.Courier, order.Support, order.Operator}
	restaurantsAndStaff = []order.Role{order.Restaurant, order.Support, order.Operator}
	allButCouriers      = []order.Role{order.Customer, order.Restaurant, order.Support, order.Operator}
	everyRole           = []order.Role{order.Customer, order.Restaurant, order.Courier, order.Support, order.Operator}
)

const (
	get   = http.MethodGet
	head  = http.MethodHead
	post  = http.MethodPost
	put   = http.MethodPut
	patch = http.MethodPatch
	del   = http.MethodDelete
)
