package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"tiffin/httpd/api"
)

var (
	aString  = schema{Type: "string"}
	aBoolean = schema{Type: "boolean"}
	aTime    = schema{Type: "string", Format: "date-time"}
	aDay     = schema{Type: "string", Format: "date"}
	aCount   = schema{Type: "integer", Minimum: new(int64(1))}
)

func query(name string, of schema, about string) parameter {
	return parameter{Name: name, In: "query", Description: about, Schema: of}
}

func inHeader(name, about string) parameter {
	return parameter{Name: name, In: "header", Description: about, Schema: aString}
}

// needed makes a parameter required.
func (p parameter) needed(example any) parameter {
	p.Required, p.Example = true, example
	return p
}

func with(parameters ...parameter) []parameter { return parameters }

func limit(usual, most int) parameter {
	return query("limit", aCount, fmt.Sprintf("How many to give: %d by default. More than %d counts as %[2]d.", usual, most))
}

func point(what string) []parameter {
	degrees := func(most int64) schema { return schema{Type: "number", Minimum: new(-most), Maximum: &most} }
	return with(query("lat", degrees(90), "The latitude of "+what+".").needed(door.Lat), query("lng", degrees(180), "The longitude of "+what+".").needed(door.Lng))
}

var (
	cursor      = query("cursor", aString, "The `nextCursor` of the page before.")
	stale       = query("stale", aBoolean, "Lets any replica answer, even while the city has no leader. The reply may then be out of date.")
	ifNoneMatch = inHeader("If-None-Match", "The `ETag` of a copy that the caller has.")
)

// pathParameters are by a path's first segment, and their own name.
var pathParameters = map[string]parameter{
	"cities id":             {Description: "The city's id.", Schema: aString, Example: cityID},
	"cities code":           {Description: "The coupon's code, in any letter case.", Schema: aString, Example: couponCode},
	"cities auditId":        {Description: "The id that starting the audit gave.", Schema: aString, Example: auditID},
	"cities member":         {Description: "The node's id.", Schema: aString, Example: "blr-4"},
	"cities name":           {Description: "The webhook's name.", Schema: aString, Example: cityWebhook.Name},
	"restaurants id":        {Description: "The restaurant's id, `<city>.<slug>`.", Schema: aString, Example: restaurantID},
	"restaurants version":   {Description: "The menu's version.", Schema: aCount, Example: menuVersion},
	"restaurants itemId":    {Description: "The item's id on the current menu.", Schema: aString, Example: dosa.ID},
	"restaurants name":      {Description: "The webhook's name.", Schema: aString, Example: kitchenWebhook.Name},
	"couriers id":           {Description: "The courier's id, `<city>.<slug>`.", Schema: aString, Example: courierID},
	"couriers offerId":      {Description: "The offer's id.", Schema: aString, Example: offer.OfferID},
	"orders id":             {Description: "An order's id or a child's, `<orderId>-<seq>`. What concerns one child takes the order's only if the caller has no other child in it.", Schema: aString, Example: orderID},
	"groups id":             {Description: "The group's id.", Schema: aString, Example: groupID},
	"groups member":         {Description: "The member's number. The host is 1.", Schema: aCount, Example: 2},
	"cards paymentMethodId": {Description: "The card's `paymentMethodId`.", Schema: aString, Example: cardID},
	"console name":          {Description: "A screen, a file or a control. It may have slashes, and is empty for the first screen.", Schema: aString, Example: "kitchen", RestOfPath: true},
	"debug profile":         {Description: "The profile's name. Without one, the reply lists them.", Schema: aString, Example: "heap", RestOfPath: true},
}

func takesKey(route api.Route, op operation) bool {
	return route.Method != http.MethodGet && route.Roles != nil && !op.unkeyed
}

func (d *describer) parameters(route api.Route, op operation) (all []parameter) {
	segments := strings.Split(route.Path, "/")
	for _, segment := range segments {
		name, is := strings.CutPrefix(strings.TrimSuffix(segment, "}"), "{")
		if !is {
			continue
		}
		p, known := pathParameters[segments[1]+" "+name]
		if !known {
			d.fail("the parameter %s of %s is not described", name, route.Path)
		}
		p.Name, p.In, p.Required = name, "path", true
		all = append(all, p)
	}
	if route.City == api.CityInQuery {
		city := query("city", aString, "The city's id. It is required where there are several.")
		city.Example = cityID
		all = append(all, city)
	}
	if takesKey(route, op) {
		key := inHeader(api.HeaderIdempotencyKey, "For 24 hours, the same caller, key and request get the first success again. A refusal does not use up the key.")
		if key.Schema.MaxLength = api.MaxKeyBytes; route.NeedsKey {
			key = key.needed("5f0c2c1e-8a53-4f6b-9d0a-3b7e41c9d2a8")
		}
		all = append(all, key)
	}
	if route.Stream {
		all = append(all, streamParameters...)
	}
	return slices.Concat(all, op.parameters)
}
