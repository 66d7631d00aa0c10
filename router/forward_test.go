package router

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	aWrite = "PUT /couriers/blr.asha"
	aRead  = "GET /restaurants/blr.dosa"
)

func TestWhatIsPassedOn(t *testing.T) {
	node := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(api.HeaderLeader, "http://"+r.Host)
		w.Header().Set("ETag", `"7"`)
		w.Header().Set("Connection", "close")
		w.WriteHeader(http.StatusNoContent)
	})
	r := startRouter(t, nil, cellOf("blr", 1, node))
	const uri = "/restaurants/blr.dosa/items/a%2F..%2Fb/availability?x=%41+b&&y"
	passed := []string{
		"Authorization", "Bearer x",
		"Idempotency-Key", `"k"`,
		"Content-Type", "text/odd",
		"If-None-Match", `"6"`,
		"Last-Event-ID", "4",
	}
	got := r.open("PUT "+uri, "the body", slices.Concat(passed, []string{api.HeaderRequestID, "forged", "Cookie", "a=b", "Te", "trailers"})...)

	seen := node.seen()[0]
	equal(t, "request", seen.method+" "+seen.uri+" "+seen.body, "PUT "+uri+" the body")
	for pair := range slices.Chunk(passed, 2) {
		equal(t, pair[0], seen.header.Get(pair[0]), pair[1])
	}
	equal(t, "headers, with the length and the request id", len(seen.header), len(passed)/2+2)
	id := seen.header.Get(api.HeaderRequestID)
	if id == "forged" || id == "" || len(id) > 64 {
		t.Errorf("the request id is %q", id)
	}
	equal(t, "status", got.status, http.StatusNoContent)
	equal(t, "echoed id", got.header.Get(api.HeaderRequestID), id)
	equal(t, "ETag", got.header.Get("ETag"), `"7"`)
	equal(t, "leader header", got.header.Get(api.HeaderLeader), "")
}

func TestTheCallersConnectionIsItsOwn(t *testing.T) {
	node := startNode(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Connection", "close") })
	conn, err := net.Dial("tcp", startRouter(t, nil, cellOf("blr", 1, node)).address)
	must(t, err)
	defer conn.Close()
	reader := bufio.NewReader(conn)
	for i, target := range []string{"/restaurants/blr.dosa", "https://router.invalid/restaurants/blr.dosa"} {
		_, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: router.invalid\r\n\r\n", target)
		must(t, err)
		var response fasthttp.Response
		must(t, response.Read(reader))
		equal(t, "the router closes", response.ConnectionClose(), false)
		equal(t, "uri", node.seen()[i].uri, "/restaurants/blr.dosa")
	}
}

func TestRequestIDsDifferAcrossRequestsAndRouters(t *testing.T) {
	cell, ids := cellOf("blr", 1, startNode(t, says("ok"))), map[string]bool{}
	for range 2 {
		r := startRouter(t, nil, cell)
		for range 2 {
			ids[r.open(aWrite, "").header.Get(api.HeaderRequestID)] = true
		}
	}
	equal(t, "ids", len(ids), 4)
}

func TestFollowsAndRemembersTheLeader(t *testing.T) {
	leader := startNode(t, says("done"))
	first, second := startNode(t, refuses(refusal.Unavailable, leader.url)), startNode(t, refuses(refusal.Unavailable, leader.url))
	r := startRouter(t, nil, cellOf("blr", 1, first, second, leader))
	r.open(aWrite, "").wantText(t, "done")
	r.open(aRead, "").wantText(t, "done")
	equal(t, "requests to the followers", len(first.seen())+len(second.seen()), 1)
}

func TestIgnoresALeaderOutsideTheCity(t *testing.T) {
	stranger := startNode(t, says("stranger"))
	follower := startNode(t, refuses(refusal.Unavailable, stranger.url))
	r := startRouter(t, nil, cellOf("blr", 1, follower, startNode(t, says("done"))), cellOf("del", 2, stranger))
	r.open(aWrite, "").wantText(t, "done")
	equal(t, "requests to the stranger", len(stranger.seen()), 0)
}

func TestLeavesANodeThatKnowsNoLeader(t *testing.T) {
	cutOff := startNode(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "stale") })
	r := startRouter(t, nil, cellOf("blr", 1, cutOff, startNode(t, says("fresh"))))
	for _, want := range []string{"stale", "fresh", "fresh"} {
		r.open(aRead, "").wantText(t, want)
	}
}

func TestAnElectionIsInvisible(t *testing.T) {
	electing := refuses(refusal.Unavailable, "")
	old := startNode(t, hangsUp, electing)
	next := startNode(t, electing, refuses(refusal.OutcomeUnknown, old.url), electing, says("done"))
	got := startRouter(t, nil, cellOf("blr", 1, old, deadNode(t), next)).open(aWrite, "the body")
	got.wantText(t, "done")
	for _, seen := range slices.Concat(old.seen(), next.seen()) {
		equal(t, "request id", seen.header.Get(api.HeaderRequestID), got.header.Get(api.HeaderRequestID))
		equal(t, "body", seen.body, "the body")
	}
}

func TestARefusalIsNotRetried(t *testing.T) {
	node := startNode(t, refuses(refusal.WrongState, ""), says("done"))
	startRouter(t, nil, cellOf("blr", 1, node)).open(aWrite, "").wantProblem(t, http.StatusConflict, refusal.WrongState, "node")
}

func TestTheTwoKindsOf503(t *testing.T) {
	unavailable := refuses(refusal.Unavailable, "")
	cutShort := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") }
	unreadable := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
	for name, c := range map[string]struct {
		first http.HandlerFunc
		write refusal.Code
	}{
		"no leader":          {unavailable, refusal.Unavailable},
		"a node cannot tell": {refuses(refusal.OutcomeUnknown, ""), refusal.OutcomeUnknown},
		"no answer":          {hangsUp, refusal.OutcomeUnknown},
		"half an answer":     {cutShort, refusal.OutcomeUnknown},
		"a 503 with no code": {unreadable, refusal.OutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			for line, want := range map[string]refusal.Code{aWrite: c.write, aRead: refusal.Unavailable} {
				r := startRouter(t, fiveRounds, cellOf("blr", 1, deadNode(t), startNode(t, c.first, unavailable), startNode(t, unavailable)))
				r.open(line, "").wantProblem(t, http.StatusServiceUnavailable, want, "city")
			}
		})
	}
}

func TestALaterRefusalSettlesAnUnknownOutcomeOnlyIfItCameFromTheLog(t *testing.T) {
	for code, want := range map[refusal.Code]refusal.Code{
		refusal.WrongState:      refusal.WrongState,
		refusal.Unauthenticated: refusal.OutcomeUnknown,
		refusal.Forbidden:       refusal.OutcomeUnknown,
		refusal.Internal:        refusal.OutcomeUnknown,
	} {
		node := startNode(t, refuses(refusal.OutcomeUnknown, ""), refuses(code, ""))
		got := startRouter(t, nil, cellOf("blr", 1, node)).open(aWrite, "")
		if text := got.text(t); !strings.Contains(text, `"code":"`+string(want)+`"`) {
			t.Errorf("after an unknown outcome and %s: got %s, want %s", code, text, want)
		}
	}
}

func TestAFrozenNodeHoldsUpOneRequestOnly(t *testing.T) {
	frozen := startNodeOn(t, listen(t), freezes, freezes)
	// This node goes on naming the frozen one as its leader.
	other := startNode(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set(api.HeaderLeader, frozen.url) })
	r := startRouter(t, func(timing *timing) { timing.attemptTimeout = 100 * time.Millisecond }, cellOf("blr", 1, frozen, other))
	for range 5 {
		r.open(aRead, "").wantText(t, "")
	}
	if asked := len(frozen.seen()); asked > 1 {
		t.Errorf("the frozen node was asked %d times", asked)
	}
}

func TestAWriteThatTimedOutHasAnUnknownOutcome(t *testing.T) {
	r := startRouter(t, func(timing *timing) {
		fiveRounds(timing)
		timing.attemptTimeout = 100 * time.Millisecond
	}, cellOf("blr", 1, startNodeOn(t, listen(t), freezes, freezes)))
	r.open(aWrite, "").wantProblem(t, http.StatusServiceUnavailable, refusal.OutcomeUnknown, "city")
	r.open(aWrite, "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
}

func TestStepClockOutlastsTheAttemptTimeout(t *testing.T) {
	impossiblyShort := func(timing *timing) { timing.retryFor, timing.attemptTimeout = 1, 1 }
	r := startRouter(t, impossiblyShort, cellOf("blr", 1, startNode(t, says("stepped"))))
	r.open("POST /cities/blr/clock", "").wantText(t, "stepped")
}

func TestAStalePooledConnectionIsInvisible(t *testing.T) {
	answersThenCloses := streams("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\none")
	r := startRouter(t, nil, cellOf("blr", 1, startNode(t, answersThenCloses, says("two"))))
	r.open(aWrite, "").wantText(t, "one")
	r.open(aWrite, "").wantText(t, "two")
}

func TestOneCitysTroubleStaysThere(t *testing.T) {
	stuck, release := make(chan struct{}), make(chan struct{})
	blr := startNode(t, func(http.ResponseWriter, *http.Request) {
		close(stuck)
		<-release
	})
	r := startRouter(t, nil, cellOf("blr", 1, blr), cellOf("del", 2, startNode(t, says("del"))))
	r.cities.Load().byID["blr"].nodes()[0].client.SetMaxConns(1)
	defer close(release)
	conn, err := net.Dial("tcp", r.address)
	must(t, err)
	defer conn.Close()
	fmt.Fprint(conn, aRead+" HTTP/1.1\r\nHost: router.invalid\r\n\r\n")
	<-stuck
	r.open("GET /restaurants/del.chaat", "").wantText(t, "del")
}

func TestReachesANodeOverIPv6(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("no IPv6 loopback:", err)
	}
	r := startRouter(t, nil, cellOf("blr", 1, startNodeOn(t, listener, says(""), says("six"))))
	r.open(aRead, "").wantText(t, "six")
	r.open(aStream, "").wantText(t, "six")
}

// BenchmarkHop measures a request through the router. It includes the caller and the node, which share the process.
func BenchmarkHop(b *testing.B) {
	listener, body := listen(b), make([]byte, 2<<10)
	url := "http://" + listener.Addr().String()
	node := &fasthttp.Server{Handler: func(ctx *fasthttp.RequestCtx) {
		ctx.Response.Header.Set(api.HeaderLeader, url)
		ctx.Response.SetBodyRaw(body)
	}}
	go func() { _ = node.Serve(listener) }()
	b.Cleanup(func() { must(b, node.Shutdown()) })
	client := &fasthttp.HostClient{Addr: startRouter(b, nil, cellOf("blr", 1, &fakeNode{url: url})).address}
	uri, token := "http://"+client.Addr+"/orders/"+orderIn(1), bearer(b, order.Customer)

	b.ReportAllocs()
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var request fasthttp.Request
		var response fasthttp.Response
		request.SetRequestURI(uri)
		request.Header.Set(fasthttp.HeaderAuthorization, token)
		for pb.Next() {
			if err := client.Do(&request, &response); err != nil || len(response.Body()) != len(body) {
				b.Errorf("got %d bytes, %v", len(response.Body()), err)
				return
			}
		}
	})
}
