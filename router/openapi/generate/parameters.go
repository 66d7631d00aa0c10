package main

import (
	"net/http"
	"slices"
	"strings"

	"tiffin/httpd/api"
)

// aboutIDs describes {id} for each first segment of a path.
var aboutIDs = map[string]string{
	"cities":      "The city's id.",
	"restaurants": "The restaurant's id, `<city>.<slug>`.",
	"couriers":    "The courier's id, `<city>.<slug>`.",
	"groups":      "The group's id.",
	"orders": "An order's id, or a child's id, `<orderId>-<seq>`. An operation on one child accepts the order's id only if " +
		"the caller has no other child in that order.",
}

var streamParameters = []api.Parameter{
	{Name: api.HeaderLastEventID, In: api.InHeader, Description: "Resumes the stream after the event with this `id`."},
	{Name: api.QueryLastEventID, In: api.InQuery, Description: "The same as `Last-Event-ID`, which wins if both are given."},
	{Name: "access_token", In: api.InQuery, Description: "The token, for a caller who cannot set `Authorization`."},
}

func takesKey(route *api.Route) bool {
	return route.Method != http.MethodGet && route.Roles != nil && !route.IgnoresKey
}

// parameters returns those that a route declares, and those that follow from its path and traits.
func (g *generator) parameters(route *api.Route) []parameter {
	all := g.pathParameters(route)
	if route.City == api.CityInQuery {
		all = append(all, g.parameter(api.CityParameter))
	}
	if takesKey(route) {
		all = append(all, idempotencyKey(route.NeedsKey))
	}
	others := route.Parameters
	if route.Stream {
		others = slices.Concat(streamParameters, others)
	}
	for _, p := range others {
		if p.In != api.InPath {
			all = append(all, g.parameter(p))
		}
	}
	return all
}

func (g *generator) pathParameters(route *api.Route) []parameter {
	segments := strings.Split(route.Path, "/")
	collection := segments[1]
	var all []parameter
	for _, segment := range segments {
		if !strings.HasPrefix(segment, "{") {
			continue
		}
		name := strings.Trim(segment, "{}")
		declared := slices.IndexFunc(route.Parameters, func(p api.Parameter) bool { return p.In == api.InPath && p.Name == name })
		switch {
		case declared >= 0:
			all = append(all, g.parameter(route.Parameters[declared]))
		case name == "id" && aboutIDs[collection] != "":
			all = append(all, g.parameter(api.Parameter{
				Name:        name,
				In:          api.InPath,
				Description: aboutIDs[collection],
				Required:    true,
				Example:     api.ExampleIDs[collection],
			}))
		default:
			g.fail("%s needs %s among its Parameters", route.Name, segment)
		}
	}
	return all
}

func idempotencyKey(required bool) parameter {
	key := parameter{
		Name: api.HeaderIdempotencyKey,
		In:   string(api.InHeader),
		Description: "Makes the write safe to repeat. For 24 hours, the same request from the same caller with the same key gets " +
			"the first successful reply again. A refused request does not use up the key.",
		Required: required,
		Schema:   &schema{Type: "string", MaxLength: new(uint64(api.MaxKeyBytes))},
	}
	if required {
		key.Example = "5f0c2c1e-8a53-4f6b-9d0a-3b7e41c9d2a8"
	}
	return key
}

var valueSchemas = map[api.ValueType]*schema{
	api.Text:            {Type: "string"},
	api.Boolean:         {Type: "boolean"},
	api.Integer:         {Type: "integer"},
	api.PositiveInteger: {Type: "integer", Minimum: "1"},
	api.Date:            {Type: "string", Format: "date"},
	api.DateTime:        {Type: "string", Format: "date-time"},
	api.Latitude:        {Type: "number", Minimum: "-90", Maximum: "90"},
	api.Longitude:       {Type: "number", Minimum: "-180", Maximum: "180"},
}

func (g *generator) parameter(p api.Parameter) parameter {
	value := valueSchemas[p.Type]
	if p.Values != nil {
		value = stringEnum(p.Values)
	} else if p.Enum != "" {
		value = g.enum(p.Enum)
	}
	return parameter{
		Name:        p.Name,
		In:          string(p.In),
		Description: p.Description,
		Required:    p.Required,
		RestOfPath:  p.RestOfPath,
		Schema:      value,
		Example:     p.Example,
	}
}

// headers describes the headers of a response.
func (g *generator) headers(declared ...api.Parameter) map[string]parameter {
	headers := map[string]parameter{}
	for _, p := range declared {
		header := g.parameter(p)
		header.Name, header.In = "", ""
		headers[p.Name] = header
	}
	return headers
}
