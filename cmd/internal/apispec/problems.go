package main

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var problemCodes = &enum{"ProblemCode", "The stable name of a refusal.", textsOf(api.ProblemCodes())}

// causes has what each code means, and an example of its detail.
var causes = map[refusal.Code]struct{ meaning, detail string }{
	refusal.InvalidRequest:          {"the request is malformed, lacks something, or has an unknown field", "lat: must be from -90 to 90, not 120"},
	refusal.Unauthenticated:         {"the token is missing, invalid, expired or revoked", "Authorization: a bearer token is required"},
	refusal.Forbidden:               {"the caller has the wrong role or city, is suspended, or is not the group's host", "Authorization: the role courier may not use this route"},
	refusal.NotFound:                {"there is no such thing, or it is somebody else's", `id: there is no city "xyz"`},
	refusal.RequestTimeout:          {"the request arrived too slowly", "request: it did not arrive in time"},
	refusal.StaleMenu:               {"a menu has been replaced, and `menus` has the current ones", "menuVersion: the menu of " + restaurantID + " is now version 3"},
	refusal.ItemUnavailable:         {"an item is sold out", "items: masala is sold out at " + restaurantID},
	refusal.Closed:                  {"a restaurant is closed or paused, or the city is paused", "items: " + restaurantID + " has paused its orders"},
	refusal.AtCapacity:              {"a kitchen or a slot is full, or the customer has too many plans", "a customer may host 100 groups at a time; close one, or let it expire"},
	refusal.CouponExhausted:         {"the coupon has been used as often as it allows", "coupon: TEN has been used up"},
	refusal.QuoteUsed:               {"it has become an order already, which `orderId` names", "id: the group has already become order " + orderID},
	refusal.AlreadyDecided:          {"the child has been accepted, rejected or cancelled already", "id: " + childID + " is already ACCEPTED"},
	refusal.WrongState:              {"the present state does not allow it", "id: " + childID + " is DELIVERED, which does not allow cancel"},
	refusal.QuoteExpired:            {"the quote, or its group, has expired", "quoteId: the quote has expired"},
	refusal.WindowClosed:            {"`acceptBy` has passed", "id: the time to accept " + childID + " has run out"},
	refusal.OfferExpired:            {"the offer has expired, or was withdrawn", "offerId: offer 5120 is not open to " + courierID + " any more"},
	refusal.TooLarge:                {"a size or a count is past its limit", "body: passes the limit of 262144 bytes"},
	refusal.RateLimited:             {"the caller has sent too many requests, or has too many streams", "request: the caller has passed the limit of 50 a second; nothing was changed"},
	refusal.KeyReused:               {"the key was used for another request", "Idempotency-Key: it was used for a different request"},
	refusal.OutOfZone:               {"the place is outside the city, or a restaurant does not deliver there", "address: lies outside every city"},
	refusal.UnknownItem:             {"an item is not on its menu", `items[0].itemId: the menu of ` + restaurantID + ` has no "idli"`},
	refusal.InvalidOptions:          {"the choices do not fit the item's option groups", `items[0].options.spice: there is no choice "sweet"`},
	refusal.InvalidMenu:             {"the menu could not be sold from", `items[1].id: "masala" is used twice`},
	refusal.TooManyChildren:         {"the cart needs more deliveries than an order may have", "items: the cart names 6 restaurants, and an order has at most 5 deliveries"},
	refusal.CouponInvalid:           {"the coupon is unknown, has expired, or is for another restaurant", `coupon: there is no coupon "TWENTY"`},
	refusal.BelowMinimum:            {"an amount is below the minimum of the city, a restaurant or the payment provider", "items: they come to 4000, and the minimum order is 9900"},
	refusal.RefundExceedsAllocation: {"it is more than is left of the child", "amount: 50000 is more than the 27680 left of " + childID},
	refusal.ExceedsBalance:          {"it is more than is open", "amount: 50000 is more than the debt, which is 27680"},
	refusal.Internal:                {"Tiffin is at fault", "the request could not be served"},
	refusal.Unavailable:             {"nothing was changed; with `overloaded`, wait before trying again", "city: no node of blr can serve the request now; nothing was changed"},
	refusal.OutcomeUnknown:          {"the write may have been applied; repeat it with the same key", "city: blr did not confirm the request, which may have been applied; retry with the same Idempotency-Key"},
}

func codes(all ...refusal.Code) []refusal.Code { return all }

// codesOf is every refusal that a route can give.
func codesOf(route api.Route, op operation) []refusal.Code {
	all := append(codes(refusal.InvalidRequest, refusal.RequestTimeout, refusal.TooLarge, refusal.Internal), op.refusals...)
	if route.Roles != nil {
		all = append(all, refusal.Unauthenticated, refusal.Forbidden)
	}
	if reachesCell := route.City != 0; reachesCell {
		all = append(all, refusal.NotFound, refusal.RateLimited, refusal.Unavailable)
		if route.Method != http.MethodGet {
			all = append(all, refusal.OutcomeUnknown)
		}
	}
	if takesKey(route, op) {
		all = append(all, refusal.KeyReused)
	}
	return all
}

func (d *describer) refusals(route api.Route, op operation) map[int]response {
	byStatus := map[int][]refusal.Code{}
	for _, code := range codesOf(route, op) {
		status := api.ProblemOf(&refusal.Error{Code: code}).Status
		byStatus[status] = append(byStatus[status], code)
	}
	responses := map[int]response{}
	for status, all := range byStatus {
		responses[status] = d.problem(all)
	}
	return responses
}

// problem takes codes of one status. Short lists recur, so those are components.
func (d *describer) problem(all []refusal.Code) response {
	var names, lines []string
	for _, code := range all {
		if causes[code].meaning == "" {
			d.fail("the code %s has no cause", code)
		}
		names, lines = append(names, capitalised(camelCase(string(code)))), append(lines, fmt.Sprintf("- `%s`: %s.", code, causes[code].meaning))
	}
	example := exampleProblem(all[0])
	narrowed := d.of(reflect.TypeFor[api.Problem](), inReply)
	narrowed.Properties.add("code", &schema{Type: "string", Enum: textsOf(all)})
	described := response{
		Description: strings.Join(lines, "\n"), Headers: problemHeaders[example.Status],
		Content: content{"application/problem+json": {Schema: narrowed, Example: example}},
	}
	if len(all) > 2 {
		return described
	}
	name := strings.Join(names, "Or")
	d.problems[name] = described
	return response{Ref: "#/components/responses/" + name}
}

func exampleProblem(code refusal.Code) *api.Problem {
	example := api.ProblemOf(&refusal.Error{Code: code, Detail: causes[code].detail})
	switch code {
	case refusal.StaleMenu:
		example.Menus = []api.Menu{menu}
	case refusal.QuoteUsed:
		example.OrderID = orderID
	default:
	}
	return example
}

var (
	retryAfter     = map[string]header{"Retry-After": {Description: "The seconds to wait.", Required: true, Schema: aCount}}
	problemHeaders = map[int]map[string]header{
		http.StatusUnauthorized:       {"WWW-Authenticate": {Description: "`Bearer`.", Required: true, Schema: aString}},
		http.StatusTooManyRequests:    retryAfter,
		http.StatusServiceUnavailable: retryAfter,
	}
)

// The refusals that several routes share.
var (
	ofState   = codes(refusal.WrongState)
	ofItems   = codes(refusal.StaleMenu, refusal.OutOfZone, refusal.UnknownItem, refusal.InvalidOptions, refusal.TooManyChildren)
	ofPricing = slices.Concat(ofItems, codes(refusal.ItemUnavailable, refusal.Closed, refusal.AtCapacity, refusal.CouponExhausted, refusal.CouponInvalid, refusal.BelowMinimum))
)
