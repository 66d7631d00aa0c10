package main

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// operation describes all of a route except its request body.
func (g *generator) operation(route *api.Route) *operation {
	if route.Summary == "" || !slices.Contains(api.Sections, route.Section) {
		g.fail("%s needs a Summary, and one of api.Sections", route.Name)
		return &operation{}
	}
	described := &operation{
		OperationID: camelCase(route.Name),
		Tags:        []string{route.Section.Name},
		Summary:     route.Summary,
		Description: strings.TrimSpace(route.Description + "\n\n" + whoMayCall(route.Roles)),
		Parameters:  g.parameters(route),
		Responses:   g.problems(route),
	}
	if route.IsReport() {
		described.Description += "\n\nA query parameter that is unknown, repeated or unreadable is refused, and so is an empty filter."
	}
	described.Responses[route.Status] = g.success(route)
	if slices.ContainsFunc(route.Parameters, func(p api.Parameter) bool { return p.Name == "If-None-Match" }) {
		described.Responses[http.StatusNotModified] = response{
			Description: "The caller's copy is still current.",
			Headers:     g.headers(api.ETagHeader),
		}
	}
	if route.Roles != nil {
		described.Security = append(described.Security, map[string][]string{"bearer": {}})
	}
	if route.Stream {
		described.Security = append(described.Security, map[string][]string{"accessToken": {}})
	}
	return described
}

func camelCase(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	for i := 1; i < len(words); i++ {
		words[i] = capitalised(words[i])
	}
	return strings.Join(words, "")
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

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

func (g *generator) success(route *api.Route) response {
	if route.Stream {
		return g.stream(route.Messages)
	}
	described := response{Headers: g.headers(route.ReplyHeaders...), Content: content{}}
	description := "The request has been carried out."
	if _, reply := route.Examples(); reply != any(api.None{}) {
		described.Content[jsonType] = g.jsonReply(reply)
		description = g.comment(reflect.TypeOf(reply), "")
	}
	for _, other := range route.ReplyContent {
		described.Content[other.MediaType] = untypedMedia(other.Example)
	}
	described.Description = cmp.Or(route.ReplyDescription, description)
	return described
}

func (g *generator) jsonReply(example any) media {
	return media{Schema: g.reference(reflect.TypeOf(example), usage{}), Example: example}
}

// untypedMedia describes an api.Content by its example.
func untypedMedia(example any) media {
	switch example.(type) {
	case nil:
		return media{}
	case string:
		return media{Schema: &schema{Type: "string"}, Example: example}
	default:
		return media{Schema: anyObject(""), Example: example}
	}
}

// stream gives the schemas of the messages as the contentSchema of the text, since OpenAPI 3.1 has no other place for them.
func (g *generator) stream(messages []api.StreamMessage) response {
	var example strings.Builder
	anyMessage := &schema{}
	for _, message := range messages {
		name := cmp.Or(message.Name, "message") // An EventSource gives this name to a message that has none.
		data := &schema{Type: "object"}
		dataText := []byte("{}")
		if message.Example != nil {
			data = g.jsonReply(message.Example).Schema
			dataText = api.AppendJSON(nil, message.Example)
		}
		properties := jsonschema.NewProperties()
		properties.Set("event", stringEnum([]string{name}))
		properties.Set("data", data)
		anyMessage.OneOf = append(anyMessage.OneOf, &schema{Type: "object", Required: []string{"event", "data"}, Properties: properties})

		if event, isEvent := message.Example.(api.Event); isEvent {
			fmt.Fprintf(&example, "id: %d\ndata: %s\n\n", event.Seq, dataText)
		} else {
			fmt.Fprintf(&example, "event: %s\ndata: %s\n\n", name, dataText)
		}
	}
	text := &schema{Type: "string", ContentMediaType: streamType, ContentSchema: &schema{Type: "array", Items: anyMessage}}
	return response{
		Description: "Server-sent events, whose `data` is JSON. If no node can serve the stream, a caller who sent " +
			"`Accept: text/event-stream` gets a stream with only a `retry:` line instead of a 503, so that it reconnects.",
		Content: content{streamType: {Schema: text, Example: example.String()}},
	}
}

func (g *generator) requestBody(route *api.Route) *requestBody {
	example, _ := route.Examples()
	declared := cmp.Or(route.RequestSchema, &api.RequestSchema{})
	if example == any(api.None{}) || declared.Hidden {
		return nil
	}
	t := reflect.TypeOf(example)
	if raw, isRaw := example.(api.RawJSON); isRaw {
		example = jsontext.Value(raw)
		if declared.Of == nil {
			described := media{Schema: anyObject(declared.Description), Example: example}
			return limitedBody(route, !declared.Optional, described)
		}
		t = reflect.TypeOf(declared.Of)
	}

	var reference *schema
	if route.RequestSchema != nil {
		reference = g.referenceAsDeclared(t, declared)
	} else {
		reference = g.reference(t, usage{inRequest: true})
	}
	// A missing body counts as an empty object, so a body is required only if some field is.
	target := g.schemas[strings.TrimPrefix(reference.Ref, schemaPrefix)]
	return limitedBody(route, target.Required != nil || target.OneOf != nil, media{Schema: reference, Example: example})
}

func limitedBody(route *api.Route, required bool, described media) *requestBody {
	return &requestBody{
		Description: fmt.Sprintf("At most %d KiB.", route.BodyLimit>>10),
		MaxBytes:    route.BodyLimit,
		Required:    required,
		Content:     content{jsonType: described},
	}
}
