package apitest

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tiffin/httpd/api"
)

// stream reads server-sent events, and checks that their seq has no gaps.
type stream struct {
	t     testing.TB
	path  string
	lines *bufio.Scanner
	seq   int // of the last event read; 0 before the first
}

func (a caller) stream(path string) *stream {
	t := a.city.t
	t.Helper()
	response := a.send("GET "+path, "")
	t.Cleanup(func() { response.Body.Close() })
	if kind := response.Header.Get("Content-Type"); response.StatusCode != http.StatusOK || kind != "text/event-stream" {
		t.Fatalf("%s gave %s, %s", path, response.Status, kind)
	}
	return &stream{t: t, path: path, lines: bufio.NewScanner(response.Body)}
}

// next waits for an event, which must fit the pattern.
func (s *stream) next(pattern string) reply {
	s.t.Helper()
	fields := map[string]string{}
	for s.lines.Scan() {
		if name, value, _ := strings.Cut(s.lines.Text(), ": "); s.lines.Text() != "" {
			fields[name] = value
			continue
		}
		if fields["data"] == "" || fields["event"] != "" {
			clear(fields)
			continue
		}
		event := reply{t: s.t, request: s.path, status: http.StatusOK, body: fields["data"]}
		seq, _ := event.at("seq").(float64)
		if fields["id"] != fmt.Sprint(seq) || s.seq != 0 && int(seq) != s.seq+1 {
			s.t.Fatalf("after seq %d came the id %q: %s", s.seq, fields["id"], event)
		}
		s.seq = int(seq)
		return event.is(http.StatusOK, pattern)
	}
	s.t.Fatalf("%s ended after seq %d (%v), before %s", s.path, s.seq, s.lines.Err(), pattern)
	return reply{}
}

// wantEvents waits for exactly these kinds of event, in turn.
func (s *stream) wantEvents(events ...string) {
	s.t.Helper()
	for _, event := range events {
		s.next(fmt.Sprintf(`{"event":%q}`, event))
	}
}

// named waits for a named message, such as a position or a notification.
func (s *stream) named(name string) reply {
	s.t.Helper()
	for s.lines.Scan() {
		if s.lines.Text() == "event: "+name && s.lines.Scan() {
			return reply{t: s.t, request: s.path, status: http.StatusOK, body: strings.TrimPrefix(s.lines.Text(), "data: ")}
		}
	}
	s.t.Fatalf("%s ended (%v) before a %s", s.path, s.lines.Err(), name)
	return reply{}
}

// countAtStart counts the messages of a name that a new stream is sent before its first mark outside a message.
func (s *stream) countAtStart(name string) (count int) {
	previous := ""
	for s.lines.Scan() {
		line := s.lines.Text()
		if previous == "" && strings.HasPrefix(line, api.StreamMark) {
			break
		}
		previous = line
		if line == "event: "+name {
			count++
		}
	}
	return count
}
