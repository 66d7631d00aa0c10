package router

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

const aStream = "GET /restaurants/blr.dosa/events?access_token=hush"

func event(id string) string { return "id: " + id + "\ndata: {\"seq\":" + id + "}\n\n" }

// streams writes raw bytes and closes the connection.
func streams(text string) http.HandlerFunc { return streamsThen(text, func(io.ReadWriter) {}) }

// streamsAndStays writes raw bytes and is silent until the router hangs up.
func streamsAndStays(text string) http.HandlerFunc {
	return streamsThen(text, func(conn io.ReadWriter) { _, _ = io.Copy(io.Discard, conn) })
}

func streamsThen(text string, then func(io.ReadWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, text)
		then(conn)
	}
}

// wantEvents reads to the stream's end, and passes over the router's own comments.
func (r reply) wantEvents(t *testing.T, want string) {
	t.Helper()
	equal(t, "content type", r.header.Get("Content-Type"), eventStreamType)
	r.body = strings.NewReader(strings.ReplaceAll(r.text(t), keepAliveComment, ""))
	r.wantText(t, want)
}

func TestAStreamResumesAfterItsLastWholeMessage(t *testing.T) {
	const named = "event: position\ndata: {}\n\n"
	large := "id: 10\ndata: " + strings.Repeat("x", 700<<10) + "\n\n"
	parts := []string{"retry: 500\n\n" + event("3") + event("4") + named, event("5") + ": at 9\n\n", large}
	node := startNode(t,
		streams(api.StreamHead+"id: 3\ndata: {"),
		streams(api.StreamHead+parts[0]+"id: 5\ndata: {\"seq\":5}\n"),
		refuses(refusal.Unavailable, ""),
		streams(api.StreamHead+parts[1]+": at 1"),
		streams(api.StreamHead+parts[2]+large[:300<<10]),
		refuses(refusal.Unauthenticated, ""))
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t), node))
	got := r.open(aStream, "", api.HeaderLastEventID, "2", "Authorization", "Bearer x")
	got.wantEvents(t, strings.Join(parts, ""))

	var resumed []string
	for _, seen := range node.seen() {
		resumed = append(resumed, seen.header.Values(api.HeaderLastEventID)...)
		equal(t, "request", seen.method+" "+seen.uri, aStream)
		equal(t, "token", seen.header.Get("Authorization"), "Bearer x")
		equal(t, "request id", seen.header.Get(api.HeaderRequestID), got.header.Get(api.HeaderRequestID))
	}
	equal(t, "resumed after", strings.Join(resumed, " "), "2 2 4 4 9 10")
	if logged := r.logged.String(); strings.Contains(logged, "hush") || !strings.Contains(logged, "does not answer") {
		t.Errorf("the log must have the dead node and no token:\n%s", logged)
	}
}

func TestAStreamMovesToAnotherNode(t *testing.T) {
	expired := refuses(refusal.Unauthenticated, "")
	dying := startNode(t, streams(api.StreamHead+event("1")+"id: 2\nda"), expired)
	other := startNode(t, streams(api.StreamHead+event("2")))
	startRouter(t, nil, cellOf("blr", 1, dying, other)).open(aStream, "").wantEvents(t, event("1")+event("2"))
	equal(t, "resumed after", other.seen()[0].header.Get(api.HeaderLastEventID), "1")
}

func TestAStreamLeavesASilentNode(t *testing.T) {
	silent := startNodeOn(t, listen(t), freezes, streamsAndStays(api.StreamHead))
	other := startNode(t, streamsAndStays(api.StreamHead+event("1")))
	r := startRouter(t, func(timing *timing) { timing.heartbeat = 20 * time.Millisecond }, cellOf("blr", 1, silent, other))
	before, err := bufio.NewReader(r.open(aStream, "").body).ReadString('}')
	must(t, err)
	if !strings.HasPrefix(before, keepAliveComment) || !strings.HasSuffix(before, strings.TrimSpace(event("1"))) {
		t.Errorf("got %q, want comments and then the event", before)
	}
}

func TestAStreamEndsIfTheCityStaysAway(t *testing.T) {
	for name, away := range map[string]http.HandlerFunc{
		"unavailable":      refuses(refusal.Unavailable, ""),
		"opens and closes": streams(api.StreamHead),
	} {
		t.Run(name, func(t *testing.T) {
			r := startRouter(t, func(timing *timing) {
				fiveRounds(timing)
				timing.retryFor = 5 * timing.heartbeat
			}, cellOf("blr", 1, startNode(t, streams(api.StreamHead+event("1")), away)))
			rest, found := strings.CutPrefix(r.open(aStream, "").text(t), event("1")+keepAliveComment)
			if !found || strings.ReplaceAll(rest, keepAliveComment, "") != "" {
				t.Errorf("got %q, want the event and then comments", rest)
			}
		})
	}
}

func TestAStreamThatCannotOpen(t *testing.T) {
	r := startRouter(t, fiveRounds,
		cellOf("blr", 1, deadNode(t), startNode(t, refuses(refusal.Unavailable, ""))),
		cellOf("del", 2, startNode(t, refuses(refusal.Unavailable, ""), refuses(refusal.NotFound, "http://leader.invalid"))))
	r.open(aStream, "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
	r.open(aStream, "", "Accept", eventStreamType).wantEvents(t, comeBackLater)
	r.open("GET /couriers/del.asha/events", "", "Accept", eventStreamType).wantProblem(t, http.StatusNotFound, refusal.NotFound, "node")
}

func TestACallerWhoStopsReadingIsDropped(t *testing.T) {
	dropped := make(chan struct{})
	node := startNode(t, streamsThen(api.StreamHead, func(conn io.ReadWriter) {
		defer close(dropped)
		flood := []byte(strings.Repeat(event("1"), 1000))
		for {
			if _, err := conn.Write(flood); err != nil {
				return
			}
		}
	}))
	r := startRouter(t, func(timing *timing) { timing.callerTimeout = 200 * time.Millisecond }, cellOf("blr", 1, node))
	got := r.open(aStream, "")
	<-dropped
	got.text(t)
	equal(t, "streams opened", len(node.seen()), 1)
}

func TestShutdownEndsStreams(t *testing.T) {
	node := startNode(t, streamsAndStays(api.StreamHead))
	r := startRouter(t, nil, cellOf("blr", 1, node))
	got := r.open(aStream, "")
	must(t, r.Shutdown(t.Context()))
	got.wantEvents(t, "")
	equal(t, "streams opened", len(node.seen()), 1)
}

func TestMessagesAreWholeWhereverTheStreamIsCut(t *testing.T) {
	messages := []struct{ text, position string }{
		{"retry: 500\n", ""},
		{event("1"), "1"},
		{": at 7\n", "7"},
		{"event: eta\ndata: " + strings.Repeat("x", 3*idleBufferBytes) + "\n\n", "7"},
		{"data: {}\n: a comment\nid: 8\n\n", "8"},
		{event("9"), "9"},
	}
	var before, position string
	for _, message := range messages {
		for cut := range len(message.text) {
			for _, deliver := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
				var m messageReader
				var got []byte
				from := deliver(strings.NewReader(before + message.text[:cut]))
				var err error
				for err == nil {
					err = m.fill(from)
					got = append(got, m.take()...)
				}
				if string(got) != before || m.position != position {
					t.Fatalf("cut after %q: got %q at %q", message.text[:cut], got, m.position)
				}
			}
		}
		before += message.text
		position = message.position
	}
}

func TestTheBufferShrinksAfterALargeMessage(t *testing.T) {
	var m messageReader
	from := strings.NewReader("data: " + strings.Repeat("x", 500<<10) + "\n\n")
	for m.fill(from) == nil {
		m.take()
	}
	equal(t, "buffer", cap(m.buffer), idleBufferBytes)
}
