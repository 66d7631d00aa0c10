package main

import (
	"fmt"
	"reflect"
	"strings"

	"tiffin/httpd/api"
)

// message is one kind of server-sent event.
type message struct {
	name    string // unnamed for an event
	example any    // nil: an empty object
}

// unnamed is what an EventSource calls a message that has no name.
const unnamed = "message"

const aboutResuming = "Each event's `id` is its `seq`, and a stream that resumes from one has no gap and no repeat. " +
	"A comment comes at least every 30 seconds, and the stream ends when the token expires."

const aboutReload = "A new stream starts with the events of what is in hand. One that has missed more than 2,000 events gets the named message `reload`, and then the same."

var streamParameters = with(
	inHeader(api.HeaderLastEventID, "The `id` of the last event that the caller has had."),
	query(api.QueryLastEventID, aString, "Stands in for `Last-Event-ID`, which wins if both are given."),
	query("access_token", aString, "The token, for a caller who cannot set `Authorization`."),
)

// stream gives the messages' schemas as the text's contentSchema, since OpenAPI 3.1 has no other place for them.
func (d *describer) stream(messages []message) response {
	var example strings.Builder
	each := &schema{}
	for _, m := range messages {
		data, text := &schema{Type: "object"}, []byte("{}")
		if m.example != nil {
			data, text = d.of(reflect.TypeOf(m.example), inReply), api.AppendJSON(nil, m.example)
		}
		each.OneOf = append(each.OneOf, &schema{
			Type: "object", Required: fields("event", "data"),
			Properties: ordered[*schema]{{"event", &schema{Type: "string", Enum: []string{m.name}}}, {"data", data}},
		})
		if event, is := m.example.(api.Event); is {
			fmt.Fprintf(&example, "id: %d\ndata: %s\n\n", event.Seq, text)
		} else {
			fmt.Fprintf(&example, "event: %s\ndata: %s\n\n", m.name, text)
		}
	}
	const kind = "text/event-stream"
	return response{
		Description: "Server-sent events, whose `data` is JSON. If no node can serve them, a caller who sent `Accept: text/event-stream` gets only a `retry:` line, in place of a 503.",
		Content: content{kind: {
			Schema:  &schema{Type: "string", ContentMediaType: kind, ContentSchema: &schema{Type: "array", Items: each}},
			Example: example.String(),
		}},
	}
}
