package client

import (
	"bufio"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"tiffin/httpd/api"
)

func eventsUntilError(text string) (events []api.Event, err error) {
	stream := &Stream{lines: bufio.NewScanner(strings.NewReader(text))}
	stream.lines.Buffer(nil, maxLineBytes)
	for {
		event, err := stream.Next()
		if err != nil {
			return events, err
		}
		events = append(events, event)
	}
}

func FuzzStream(f *testing.F) {
	f.Add("retry: 500\n: at 7\nid: 8\ndata: {\"seq\":8,\ndata: \"event\":\"PAID\"}\n\nevent: position\ndata: 1\n\n", uint16(50))
	f.Add("data:{\"seq\":1}\r\n\r\ndata: {\"seq\":\n\n", uint16(16))
	f.Fuzz(func(t *testing.T, text string, cut uint16) {
		events, err := eventsUntilError(text)
		if !errors.Is(err, io.EOF) && !strings.HasPrefix(err.Error(), "decode an event: ") {
			t.Fatalf("ended with %v", err)
		}
		// A connection that breaks loses events, and never changes one. A last CR would
		// pass for a blank line, but no node sends any.
		early, _ := eventsUntilError(strings.TrimRight(text[:int(cut)%(len(text)+1)], "\r"))
		if len(early) > len(events) || len(early) > 0 && !reflect.DeepEqual(early, events[:len(early)]) {
			t.Errorf("the whole stream gives %+v, and its start %+v", events, early)
		}
		if errors.Is(err, io.EOF) {
			more, err := eventsUntilError(text + "\nevent: end\n\ndata: {\"seq\":42}\n\n")
			if errors.Is(err, io.EOF) && (len(more) <= len(events) || more[len(more)-1].Seq != 42) {
				t.Errorf("the next event was lost: %+v", more)
			}
		}
	})
}
