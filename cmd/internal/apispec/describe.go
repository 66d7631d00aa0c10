package main

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// operation is what api.Routes does not say of a route.
type operation struct {
	summary, about string
	parameters     []parameter // besides those that follow from the route

	body    any   // an example, whose type gives the schema
	form    *form // if the route takes only some of that type
	rawBody *requestBody
	unkeyed bool // it is no entry of the log, so an Idempotency-Key does nothing

	reply    any // an example, likewise. With no reply, stream or others, a success is 204
	gives    string
	headers  map[string]header
	besides  content // other forms of the reply
	stream   []message
	others   map[int]response
	refusals []refusal.Code // besides those that follow from the route
}

// section is a tag, with its operations by the name of their route.
type section struct {
	tag
	operations map[string]operation
}

var sections = []section{catalogue, ordering, groups, kitchens, couriers, payments, accounts, support, eventsOut, cities, cells, routers}

// describer builds the document.
type describer struct {
	*library
	problems map[string]response
}

func describe() (*document, error) {
	d := &describer{library: newLibrary(), problems: map[string]response{}}
	doc := &document{
		OpenAPI: "3.1.0",
		Info:    info{Title: "Tiffin", Version: "1", Description: introduction},
		Servers: []server{{URL: "/", Description: "The router that serves this file."}},
	}
	operations, tags := map[string]operation{}, map[string]string{}
	for _, s := range sections {
		doc.Tags = append(doc.Tags, s.tag)
		for name, op := range s.operations {
			operations[name], tags[name] = op, s.Name
		}
	}
	routes := slices.Concat(api.Routes, routersRoutes)
	endpoints := make([]*endpoint, len(routes))
	for i, route := range routes {
		endpoints[i] = d.endpoint(route, operations[route.Name], tags[route.Name])
	}
	for i, route := range routes {
		endpoints[i].RequestBody = d.requestBody(operations[route.Name])
		doc.add(route, endpoints[i])
		delete(operations, route.Name)
	}
	doc.Webhooks = map[string]map[string]any{"message": {"post": d.webhook()}}
	doc.Components = components{SecuritySchemes: securitySchemes, Responses: d.problems, Schemas: d.schemas}

	for name := range operations {
		d.fail("the operation %s has no route", name)
	}
	for key := range notes {
		if !d.noted[key] {
			d.fail("the note %s is about nothing", key)
		}
	}
	return doc, errors.Join(d.faults...)
}

func (doc *document) add(route api.Route, e *endpoint) {
	methods, found := doc.Paths.get(route.Path)
	if !found {
		methods = &ordered[*endpoint]{}
		doc.Paths.add(route.Path, methods)
	}
	methods.add(strings.ToLower(route.Method), e)
}

func (d *describer) endpoint(route api.Route, op operation, tag string) *endpoint {
	if op.summary == "" {
		d.fail("the route %s has no operation", route.Name)
	}
	e := &endpoint{
		OperationID: camelCase(route.Name), Tags: []string{tag}, Summary: op.summary,
		Description: strings.TrimSpace(op.about + "\n\n" + whoMayCall(route.Roles)),
		Parameters:  d.parameters(route, op), Responses: d.successes(route, op),
	}
	if route.Roles != nil {
		e.Security = append(e.Security, map[string][]string{"bearer": {}})
	}
	if route.Stream {
		e.Security = append(e.Security, map[string][]string{"accessToken": {}})
	}
	maps.Copy(e.Responses, d.refusals(route, op))
	return e
}

func camelCase(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	for i := 1; i < len(words); i++ {
		words[i] = capitalised(words[i])
	}
	return strings.Join(words, "")
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func whoMayCall(roles []order.Role) string {
	if roles == nil {
		return "It needs no token."
	}
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = role.String()
	}
	return "Roles: " + strings.Join(names, ", ") + "."
}

func (d *describer) asJSON(example any) content {
	return content{"application/json": {Schema: d.of(reflect.TypeOf(example), inReply), Example: example}}
}

func (d *describer) successes(route api.Route, op operation) map[int]response {
	responses := map[int]response{}
	maps.Copy(responses, op.others)
	status := http.StatusOK
	if route.Creates {
		status = http.StatusCreated
	}
	switch {
	case op.reply != nil:
		forms := d.asJSON(op.reply)
		maps.Copy(forms, op.besides)
		responses[status] = response{Description: cmp.Or(op.gives, d.about(nameOf(reflect.TypeOf(op.reply)))), Headers: op.headers, Content: forms}
	case op.stream != nil:
		responses[status] = d.stream(op.stream)
	case op.others == nil:
		responses[http.StatusNoContent] = response{Description: cmp.Or(op.gives, "It is done.")}
	}
	return responses
}

// partial is an example with only some fields of a type whose JSON always has them all.
type partial struct {
	of     any
	fields map[string]any
}

func (d *describer) requestBody(op operation) *requestBody {
	if op.body == nil {
		return op.rawBody
	}
	t, example := reflect.TypeOf(op.body), op.body
	if some, is := op.body.(partial); is {
		t, example = reflect.TypeOf(some.of), some.fields
	}
	var named *schema
	if op.form != nil {
		named = d.inForm(t, *op.form)
	} else {
		named = d.of(t, inRequest)
	}
	// No body at all counts as an object without fields.
	target := d.schemas[strings.TrimPrefix(named.Ref, refer("").Ref)]
	return &requestBody{Required: target.Required != nil || target.OneOf != nil, Content: content{"application/json": {Schema: named, Example: example}}}
}
