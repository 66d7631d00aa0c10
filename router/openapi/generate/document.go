package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"tiffin/httpd/api"
)

const introduction = "Tiffin takes food and grocery orders, sends them to kitchens, dispatches couriers and keeps the books. " +
	"Apps call a router, which finds the city that each request is for.\n\n" +

	"- **Bodies** are JSON. An unknown field in a request is an error, but a later release may add fields to a reply. " +
	"A body may be up to 256 KiB, or 1 MiB for a menu or a restaurant.\n" +
	"- **Money** is a whole number of the minor unit of the city's currency, such as paise or cents. " +
	"Times are in RFC 3339 format, and ids are strings.\n" +
	"- **An order** is split into **children**. A child is the part of the order that one courier carries from one restaurant. " +
	"Kitchens and couriers act on children.\n" +
	"- **Pages** have a `nextCursor`, which is null on the last page. Pass it as `cursor` to get the next page.\n" +
	"- **Retrying** a write is safe if it has an `Idempotency-Key`. After `outcome_unknown`, repeat the request with the same key.\n" +
	"- **Errors** are RFC 9457 problems. A program should act on `code`; `detail` names the field and the cause for a person. " +
	"Somebody else's order, restaurant or courier is reported as `not_found`. " +
	"A method that a path does not have is `method_not_allowed`.\n" +
	"- **`Tiffin-Request-Id`**, a header of the reply, is the id under which the request is logged."

var securitySchemes = map[string]map[string]string{
	"bearer": {
		"type":         "http",
		"scheme":       "bearer",
		"bearerFormat": "JWT",
		"description": "A token with the claims `sub`, `role` and `exp`. It may also have `iat`, and `cities`, which confines it " +
			"to the listed cities. `role` is customer, restaurant, courier, support or operator. " +
			"For a restaurant or courier, `sub` is its id.",
	},
	"accessToken": {
		"type":        "apiKey",
		"in":          "query",
		"name":        "access_token",
		"description": "The same token in the query. Only streams accept it there, because an EventSource cannot set headers.",
	},
}

// generator holds the components that have been made so far.
type generator struct {
	comments  map[string]string // by the qualified name of a type, or of a type and a field
	schemas   map[string]*schema
	owners    map[string]reflect.Type // the Go type behind each name in schemas
	responses map[string]response
	faults    []error
}

func newGenerator() (*generator, error) {
	comments, err := readComments()
	return &generator{
		comments:  comments,
		schemas:   map[string]*schema{},
		owners:    map[string]reflect.Type{},
		responses: map[string]response{},
	}, err
}

// fail notes a fault and lets the work go on, so that one run reports every fault.
func (g *generator) fail(format string, args ...any) {
	g.faults = append(g.faults, fmt.Errorf(format, args...))
}

func (g *generator) document() (*document, error) {
	doc := &document{
		OpenAPI:    "3.1.0",
		Info:       info{Title: "Tiffin", Version: "1", Description: introduction},
		Servers:    []server{{URL: "/", Description: "The router that serves this file."}},
		Paths:      map[string]pathItem{},
		Webhooks:   map[string]pathItem{"message": {"post": g.webhook()}},
		Components: components{SecuritySchemes: securitySchemes, Responses: g.responses, Schemas: g.schemas},
	}
	for _, section := range api.Sections {
		doc.Tags = append(doc.Tags, tag(*section))
	}

	// A schema allows further fields if any reply uses it, so every reply is described before the first request.
	routes := slices.Concat(api.Routes, api.RouterRoutes)
	operations := make([]*operation, len(routes))
	for i, route := range routes {
		operations[i] = g.operation(route)
	}
	for i, route := range routes {
		operations[i].RequestBody = g.requestBody(route)
		if doc.Paths[route.Path] == nil {
			doc.Paths[route.Path] = pathItem{}
		}
		doc.Paths[route.Path][strings.ToLower(route.Method)] = operations[i]
	}
	return doc, errors.Join(g.faults...)
}

// webhook describes the request that a city sends to a webhook's URL.
func (g *generator) webhook() *operation {
	header := func(name, description, example string) parameter {
		return g.parameter(api.Parameter{Name: name, In: api.InHeader, Description: description, Required: true, Example: example})
	}
	message := api.ExampleMessage()
	signature := "v1," + base64.StdEncoding.EncodeToString([]byte("7c1f0b9e52a4d6388e0a41f7b35c9d20"))
	return &operation{
		OperationID: "receiveMessage",
		Tags:        []string{api.EventsSection.Name},
		Summary:     "Receive an event",
		Description: "The request is signed as Standard Webhooks specifies. After any answer other than 2xx or 410 it is retried, " +
			"with growing pauses, until it succeeds.",
		Parameters: []parameter{
			header("webhook-id", "The message's `id`. Use it to drop repeats.", message.ID),
			header("webhook-timestamp", "When this attempt was made, in seconds since 1970.", "1894001460"),
			header("webhook-signature", "One signature for each secret in use, separated by spaces.", signature),
		},
		RequestBody: &requestBody{Required: true, Content: content{jsonType: g.jsonReply(message)}},
		Responses: map[int]response{
			http.StatusNoContent: {Description: "The message has been received. Any 2xx status will do."},
			http.StatusGone:      {Description: "Disables the webhook until it is put again. No message is lost meanwhile."},
		},
	}
}
