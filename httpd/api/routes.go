// Package api is Tiffin's HTTP contract: its routes, bodies and problems. Nodes,
// routers and the built-in clients all work from it.
package api

import (
	"net/http"

	"tiffin/raftfsm/order"
)

// Headers that Tiffin reads or adds.
const (
	// HeaderIdempotencyKey makes a caller's write safe to repeat.
	HeaderIdempotencyKey = "Idempotency-Key"
	// HeaderRequestID is set by whoever passes a request on to a node, and is the same on
	// each retry. A node never passes on a request that has one.
	HeaderRequestID = "Tiffin-Request-Id"
	// HeaderLeader is the URL of the city's leader, as far as the answering node knows.
	HeaderLeader = "Tiffin-Leader"
	// HeaderMembers is the URLs of the city's voters, with spaces between. A node that has a leader adds it to /livez.
	HeaderMembers = "Tiffin-Members"
	// HeaderStripeSignature stands in for a token on the provider's webhooks.
	HeaderStripeSignature = "Stripe-Signature"
	// HeaderLastEventID resumes a stream. The query parameter QueryLastEventID does too,
	// and the header wins.
	HeaderLastEventID = "Last-Event-ID"
	// QueryLastEventID stands in for the header, which an EventSource cannot set.
	QueryLastEventID = "lastEventId"
)

// Limits on the size of a request.
const (
	MaxBodyBytes      = 256 << 10
	MaxLargeBodyBytes = 1 << 20 // a menu or a delivery zone
	MaxKeyBytes       = 255
)

// Locator says which part of a request names its city.
type Locator uint8

// The locators.
const (
	CityInID         Locator = iota + 1 // {id} is the city's id
	CityInPartyID                       // {id} is <city>.<slug>
	CityInOrderID                       // {id} is an order's, a child's or a group's id
	CityInQuery                         // ?city=
	CityAtQueryPoint                    // ?lat&lng
	CityOfCheckout                      // the body's quoteId, or else its address
	EveryCity                           // a router asks them all, and a node answers for its own
)

// Route is one operation of the API.
type Route struct {
	Name   string
	Method string
	Path   string
	Roles  []order.Role // nil: anyone, without a token
	City   Locator

	Leader    bool // only the leader can serve it
	Stream    bool // the reply is server-sent events
	Download  bool // the reply is a file of any size
	Creates   bool // a success is 201
	NeedsKey  bool // Idempotency-Key is required
	LargeBody bool
}

// An operator may do whatever support or a restaurant may.
var (
	operators   = []order.Role{order.Operator}
	staff       = []order.Role{order.Support, order.Operator}
	customers   = []order.Role{order.Customer}
	couriers    = []order.Role{order.Courier}
	restaurants = []order.Role{order.Restaurant, order.Operator}
	followers   = []order.Role{order.Customer, order.Support, order.Operator}
	cancellers  = []order.Role{order.Customer, order.Restaurant, order.Support, order.Operator}
	fleet       = []order.Role{order.Courier, order.Support, order.Operator}
	kitchens    = []order.Role{order.Restaurant, order.Support, order.Operator}
	everyRole   = []order.Role{order.Customer, order.Restaurant, order.Courier, order.Support, order.Operator}
)

const (
	get   = http.MethodGet
	post  = http.MethodPost
	put   = http.MethodPut
	patch = http.MethodPatch
	del   = http.MethodDelete
)

// Routes is every route that apps can call.
var Routes = []Route{
	{Name: "browse", Method: get, Path: "/restaurants", City: CityAtQueryPoint},
	{Name: "getRestaurant", Method: get, Path: "/restaurants/{id}", City: CityInPartyID},
	{Name: "getMenu", Method: get, Path: "/restaurants/{id}/menus/{version}", City: CityInPartyID},
	{Name: "listSlots", Method: get, Path: "/restaurants/{id}/slots", City: CityInPartyID},
	{Name: "putRestaurant", Method: put, Path: "/restaurants/{id}", Roles: operators, City: CityInPartyID, Leader: true, LargeBody: true},
	{Name: "putMenu", Method: put, Path: "/restaurants/{id}/menu", Roles: restaurants, City: CityInPartyID, Leader: true, LargeBody: true},
	{Name: "putAvailability", Method: put, Path: "/restaurants/{id}/items/{itemId}/availability", Roles: restaurants, City: CityInPartyID, Leader: true},
	{Name: "pauseRestaurant", Method: put, Path: "/restaurants/{id}/pause", Roles: restaurants, City: CityInPartyID, Leader: true},
	{Name: "listRestaurantOrders", Method: get, Path: "/restaurants/{id}/orders", Roles: kitchens, City: CityInPartyID},
	{Name: "streamRestaurant", Method: get, Path: "/restaurants/{id}/events", Roles: kitchens, City: CityInPartyID, Stream: true},

	{Name: "getRules", Method: get, Path: "/cities/{id}/rules", Roles: operators, City: CityInID},
	{Name: "patchRules", Method: patch, Path: "/cities/{id}/rules", Roles: operators, City: CityInID, Leader: true},
	{Name: "pauseCity", Method: put, Path: "/cities/{id}/pause", Roles: operators, City: CityInID, Leader: true},
	{Name: "getCityPause", Method: get, Path: "/cities/{id}/pause", Roles: operators, City: CityInID},
	{Name: "putCoupon", Method: put, Path: "/cities/{id}/coupons/{code}", Roles: operators, City: CityInID, Leader: true},
	{Name: "getCoupon", Method: get, Path: "/cities/{id}/coupons/{code}", Roles: operators, City: CityInID},
	{Name: "startAudit", Method: post, Path: "/cities/{id}/audits", Roles: operators, City: CityInID, Leader: true, Creates: true},
	{Name: "getAudit", Method: get, Path: "/cities/{id}/audits/{auditId}", Roles: operators, City: CityInID},
	{Name: "stepClock", Method: post, Path: "/cities/{id}/clock", Roles: operators, City: CityInID, Leader: true},

	{Name: "listRestaurants", Method: get, Path: "/cities/{id}/restaurants", Roles: operators, City: CityInID},
	{Name: "listCouriers", Method: get, Path: "/cities/{id}/couriers", Roles: operators, City: CityInID},
	{Name: "getMap", Method: get, Path: "/cities/{id}/map", Roles: operators, City: CityInID},

	{Name: "getCell", Method: get, Path: "/cities/{id}/cell", Roles: operators, City: CityInID},
	{Name: "addCellMember", Method: put, Path: "/cities/{id}/members/{member}", Roles: operators, City: CityInID, Leader: true},
	{Name: "removeCellMember", Method: del, Path: "/cities/{id}/members/{member}", Roles: operators, City: CityInID, Leader: true},
	{Name: "transferLeader", Method: put, Path: "/cities/{id}/leader", Roles: operators, City: CityInID, Leader: true},
	{Name: "getBackup", Method: get, Path: "/cities/{id}/backup", Roles: operators, City: CityInID, Download: true},
	{Name: "getRecovery", Method: get, Path: "/cities/{id}/recovery", Roles: operators, City: CityInID},
	{Name: "resumePayments", Method: post, Path: "/cities/{id}/recovery/resume-payments", Roles: operators, City: CityInID, Leader: true},
	{Name: "getArchive", Method: get, Path: "/cities/{id}/archive", Roles: operators, City: CityInID},
	{Name: "removeArchived", Method: post, Path: "/cities/{id}/archive/removals", Roles: operators, City: CityInID, Leader: true},
	{Name: "erase", Method: post, Path: "/cities/{id}/erasures", Roles: operators, City: CityInID, Leader: true},

	{Name: "getRestaurantSuspension", Method: get, Path: "/restaurants/{id}/suspension", Roles: staff, City: CityInPartyID},
	{Name: "suspendRestaurant", Method: put, Path: "/restaurants/{id}/suspension", Roles: operators, City: CityInPartyID, Leader: true},
	{Name: "revokeRestaurantTokens", Method: post, Path: "/restaurants/{id}/revoke-tokens", Roles: staff, City: CityInPartyID, Leader: true},
	{Name: "getCourierSuspension", Method: get, Path: "/couriers/{id}/suspension", Roles: staff, City: CityInPartyID},
	{Name: "suspendCourier", Method: put, Path: "/couriers/{id}/suspension", Roles: operators, City: CityInPartyID, Leader: true},
	{Name: "revokeCourierTokens", Method: post, Path: "/couriers/{id}/revoke-tokens", Roles: staff, City: CityInPartyID, Leader: true},

	{Name: "quote", Method: post, Path: "/quotes", Roles: customers, City: CityOfCheckout, Leader: true, Creates: true},
	{Name: "place", Method: post, Path: "/orders", Roles: customers, City: CityOfCheckout, Leader: true, Creates: true, NeedsKey: true},
	{Name: "listOrders", Method: get, Path: "/orders", Roles: customers, City: CityInQuery},
	{Name: "getOrder", Method: get, Path: "/orders/{id}", Roles: everyRole, City: CityInOrderID},
	{Name: "getHistory", Method: get, Path: "/orders/{id}/history", Roles: followers, City: CityInOrderID},
	{Name: "streamOrder", Method: get, Path: "/orders/{id}/events", Roles: followers, City: CityInOrderID, Stream: true},
	action(order.Accept, restaurants),
	action(order.Reject, restaurants),
	action(order.Cook, restaurants),
	action(order.Revise, restaurants),
	action(order.MarkReady, restaurants),
	action(order.Collect, couriers),
	action(order.Deliver, couriers),
	action(order.Release, couriers),
	action(order.Undeliverable, couriers),
	action(order.Cancel, cancellers),
	{Name: "previewCancel", Method: get, Path: "/orders/{id}/cancellation", Roles: cancellers, City: CityInOrderID},
	{Name: "reassign", Method: post, Path: "/orders/{id}/reassign", Roles: staff, City: CityInOrderID, Leader: true},

	{Name: "openGroup", Method: post, Path: "/groups", Roles: customers, City: CityOfCheckout, Leader: true, Creates: true},
	{Name: "getGroup", Method: get, Path: "/groups/{id}", Roles: followers, City: CityInOrderID},
	{Name: "joinGroup", Method: post, Path: "/groups/{id}/members", Roles: customers, City: CityInOrderID, Leader: true},
	{Name: "removeGroupMember", Method: del, Path: "/groups/{id}/members/{member}", Roles: customers, City: CityInOrderID, Leader: true},
	{Name: "putGroupItems", Method: put, Path: "/groups/{id}/items", Roles: customers, City: CityInOrderID, Leader: true},
	{Name: "quoteGroup", Method: post, Path: "/groups/{id}/quotes", Roles: customers, City: CityInOrderID, Leader: true, Creates: true},

	{Name: "putCourier", Method: put, Path: "/couriers/{id}", Roles: operators, City: CityInPartyID, Leader: true},
	{Name: "reportPosition", Method: post, Path: "/couriers/{id}/position", Roles: couriers, City: CityInPartyID, Leader: true},
	{Name: "declareShift", Method: put, Path: "/couriers/{id}/shift", Roles: fleet, City: CityInPartyID, Leader: true},
	{Name: "getCourier", Method: get, Path: "/couriers/{id}", Roles: fleet, City: CityInPartyID, Leader: true},
	{Name: "streamCourier", Method: get, Path: "/couriers/{id}/events", Roles: fleet, City: CityInPartyID, Stream: true},
	{Name: "acceptOffer", Method: post, Path: "/couriers/{id}/offers/{offerId}/accept", Roles: couriers, City: CityInPartyID, Leader: true},
	{Name: "declineOffer", Method: post, Path: "/couriers/{id}/offers/{offerId}/decline", Roles: couriers, City: CityInPartyID, Leader: true},

	{Name: "refund", Method: post, Path: "/orders/{id}/refunds", Roles: staff, City: CityInOrderID, Leader: true, NeedsKey: true, Creates: true},
	{Name: "settleDebt", Method: post, Path: "/orders/{id}/debt/settle", Roles: staff, City: CityInOrderID, Leader: true, NeedsKey: true},
	{Name: "writeOffDebt", Method: post, Path: "/orders/{id}/debt/write-off", Roles: staff, City: CityInOrderID, Leader: true, NeedsKey: true},
	{Name: "repayRefund", Method: post, Path: "/orders/{id}/repayments", Roles: staff, City: CityInOrderID, Leader: true, NeedsKey: true, Creates: true},
	{Name: "chargeBack", Method: post, Path: "/orders/{id}/chargebacks", Roles: staff, City: CityInOrderID, Leader: true, NeedsKey: true, Creates: true},
	{Name: "checkPayment", Method: post, Path: "/orders/{id}/payment/check", Roles: followers, City: CityInOrderID, Leader: true},
	{Name: "hearProvider", Method: post, Path: "/cities/{id}/stripe-events", City: CityInID, Leader: true},
	{Name: "listDebts", Method: get, Path: "/debts", Roles: staff, City: CityInQuery},
	{Name: "listPayments", Method: get, Path: "/cities/{id}/payments", Roles: operators, City: CityInID},
	{Name: "listCards", Method: get, Path: "/cards", Roles: customers, City: CityInQuery},
	{Name: "forgetCard", Method: del, Path: "/cards/{paymentMethodId}", Roles: customers, City: CityInQuery, Leader: true},

	{Name: "searchOrders", Method: get, Path: "/support/orders", Roles: staff, City: EveryCity},
	{Name: "addNote", Method: post, Path: "/orders/{id}/notes", Roles: staff, City: CityInOrderID, Leader: true, Creates: true},
	{Name: "clearFlag", Method: post, Path: "/orders/{id}/clear-flag", Roles: staff, City: CityInOrderID, Leader: true},
	{Name: "force", Method: post, Path: "/orders/{id}/force", Roles: staff, City: CityInOrderID, Leader: true},

	{Name: "getFeed", Method: get, Path: "/cities/{id}/feed", Roles: operators, City: CityInID},
	{Name: "listWebhooks", Method: get, Path: "/cities/{id}/webhooks", Roles: operators, City: CityInID},
	{Name: "putWebhook", Method: put, Path: "/cities/{id}/webhooks/{name}", Roles: operators, City: CityInID, Leader: true},
	{Name: "getWebhook", Method: get, Path: "/cities/{id}/webhooks/{name}", Roles: operators, City: CityInID},
	{Name: "removeWebhook", Method: del, Path: "/cities/{id}/webhooks/{name}", Roles: operators, City: CityInID, Leader: true},
	{Name: "replayWebhook", Method: post, Path: "/cities/{id}/webhooks/{name}/replay", Roles: operators, City: CityInID, Leader: true},
	{Name: "listWebhookAttempts", Method: get, Path: "/cities/{id}/webhooks/{name}/attempts", Roles: operators, City: CityInID},
	{Name: "getKafka", Method: get, Path: "/cities/{id}/kafka", Roles: operators, City: CityInID},
	{Name: "removeKafka", Method: del, Path: "/cities/{id}/kafka", Roles: operators, City: CityInID, Leader: true},
	{Name: "replayKafka", Method: post, Path: "/cities/{id}/kafka/replay", Roles: operators, City: CityInID, Leader: true},
	{Name: "listKafkaAttempts", Method: get, Path: "/cities/{id}/kafka/attempts", Roles: operators, City: CityInID},

	{Name: "getRestaurantFeed", Method: get, Path: "/restaurants/{id}/feed", Roles: restaurants, City: CityInPartyID},
	{Name: "listRestaurantWebhooks", Method: get, Path: "/restaurants/{id}/webhooks", Roles: restaurants, City: CityInPartyID},
	{Name: "putRestaurantWebhook", Method: put, Path: "/restaurants/{id}/webhooks/{name}", Roles: restaurants, City: CityInPartyID, Leader: true},
	{Name: "getRestaurantWebhook", Method: get, Path: "/restaurants/{id}/webhooks/{name}", Roles: restaurants, City: CityInPartyID},
	{Name: "removeRestaurantWebhook", Method: del, Path: "/restaurants/{id}/webhooks/{name}", Roles: restaurants, City: CityInPartyID, Leader: true},
	{Name: "replayRestaurantWebhook", Method: post, Path: "/restaurants/{id}/webhooks/{name}/replay", Roles: restaurants, City: CityInPartyID, Leader: true},
	{Name: "listRestaurantWebhookAttempts", Method: get, Path: "/restaurants/{id}/webhooks/{name}/attempts", Roles: restaurants, City: CityInPartyID},

	{Name: "getCityLedger", Method: get, Path: "/cities/{id}/ledger", Roles: operators, City: CityInID},
	{Name: "getOrderLedger", Method: get, Path: "/orders/{id}/ledger", Roles: staff, City: CityInOrderID},
	{Name: "payRestaurant", Method: post, Path: "/restaurants/{id}/payouts", Roles: operators, City: CityInPartyID, Leader: true, NeedsKey: true, Creates: true},
	{Name: "payCourier", Method: post, Path: "/couriers/{id}/payouts", Roles: operators, City: CityInPartyID, Leader: true, NeedsKey: true, Creates: true},
	{Name: "getRestaurantStatement", Method: get, Path: "/restaurants/{id}/statement", Roles: kitchens, City: CityInPartyID},
	{Name: "getCourierStatement", Method: get, Path: "/couriers/{id}/statement", Roles: fleet, City: CityInPartyID},
}

func action(action order.Action, roles []order.Role) Route {
	return Route{Name: action.String(), Method: post, Path: "/orders/{id}/" + action.String(), Roles: roles, City: CityInOrderID, Leader: true}
}
