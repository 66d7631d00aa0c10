package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

func TestStreamGivesWholeUnnamedMessages(t *testing.T) {
	c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, api.StreamHead,
			"retry: 1000\n\n",
			"id: 1\ndata: {\"seq\":1}\n\n",
			api.StreamMark+"1\n\n",
			"event: position\ndata: [12.9, 77.5]\n\n",
			"id: 2\r\ndata:{\"seq\":\r\n: a comment\r\ndata: 2}\r\n\r\n",
			"id: 3\ndata: {\"seq\":3}\n")
	})
	stream, err := c.Anyone().Stream(t.Context(), "/orders/7/events", 0)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	var seqs []uint64
	event, err := stream.Next()
	for err == nil {
		seqs = append(seqs, event.Seq)
		event, err = stream.Next()
	}
	if !slices.Equal(seqs, []uint64{1, 2}) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v and then %v, want [1 2] and then EOF", seqs, err)
	}
}

func TestStreamResumesAndEnds(t *testing.T) {
	customer := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "data: {\"event\": %q}\n\n", fmt.Sprint(r.Header.Values(api.HeaderLastEventID), r.Header.Get("Authorization")))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}).As(order.Customer, "c")

	for _, test := range []struct {
		after  uint64
		header string
		end    func(*Stream, context.CancelFunc)
	}{
		{0, "[]", func(s *Stream, _ context.CancelFunc) { s.Close() }},
		{41, "[41]", func(_ *Stream, cancel context.CancelFunc) { cancel() }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		stream, err := customer.Stream(ctx, "/orders/7/events", test.after)
		if err != nil {
			t.Fatal(err)
		}
		if event, err := stream.Next(); err != nil || event.Event != test.header+"Bearer "+customer.Token() {
			t.Errorf("after %d the server saw %q (%v)", test.after, event.Event, err)
		}
		go test.end(stream, cancel)
		if _, err := stream.Next(); err == nil {
			t.Errorf("after %d: an ended stream gave an event", test.after)
		}
		cancel()
	}
}
