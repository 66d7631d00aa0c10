package router

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const forwardedFor = "X-Forwarded-For"

// startLimited starts a router with limits, on a clock that only advance moves.
func startLimited(t *testing.T, limits configs.CallerLimits, node *fakeNode) (r *testRouter, advance func(time.Duration)) {
	config := configOf(cellOf("blr", 1, node))
	config.Limits = limits
	var elapsed atomic.Int64
	start := time.Now()
	r = startConfigured(t, config, func(timing *timing) {
		timing.now = func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	})
	return r, func(by time.Duration) { elapsed.Add(int64(by)) }
}

func bearerOf(t testing.TB, role order.Role, id string, cities ...string) string {
	token, err := auth.Mint(secret, auth.Caller{Actor: order.Actor{Role: role, ID: id}, Cities: cities, ExpiresAt: time.Now().Add(time.Hour)})
	must(t, err)
	return "Bearer " + token
}

func (r reply) wantLimited(t testing.TB) {
	t.Helper()
	r.wantProblem(t, http.StatusTooManyRequests, refusal.RateLimited, "request")
	equal(t, "Retry-After", r.header.Get("Retry-After"), "1")
}

// wantAllowance checks that a caller may make exactly this many requests before being limited.
func (r *testRouter) wantAllowance(requests int, headers ...string) {
	r.t.Helper()
	for range requests {
		r.open(aRead, "", headers...).wantText(r.t, "ok")
	}
	r.open(aRead, "", headers...).wantLimited(r.t)
}

func TestEachCallerHasAnAllowanceThatRefills(t *testing.T) {
	node := startNode(t, says("ok"))
	r, advance := startLimited(t, configs.CallerLimits{RequestsPerSecond: 1, StaffRequestsPerSecond: 3, AddressRequestsPerSecond: 2}, node)
	callers := map[string]int{
		bearerOf(t, order.Customer, "blr.asha"): 1, bearerOf(t, order.Customer, "ravi"): 1, bearerOf(t, order.Courier, "blr.asha"): 1,
		bearer(t, order.Support): 3, bearer(t, order.Operator): 3, "": 2,
	}
	passed := 0
	for _, step := range []struct {
		wait    time.Duration
		seconds int
	}{{0, burstSeconds}, {time.Second, 1}, {time.Hour, burstSeconds}} {
		advance(step.wait)
		for token, perSecond := range callers {
			r.wantAllowance(step.seconds*perSecond, "Authorization", token)
			passed += step.seconds * perSecond
		}
	}
	r.wantAllowance(0, "Authorization", bearerOf(t, order.Customer, "ravi", "blr"))
	r.wantAllowance(0, "Authorization", "Bearer forged")
	r.wantAllowance(0, forwardedFor, "192.0.2.1")
	r.open("GET /cities", "").wantLimited(t)
	r.open("GET /readyz", "").wantText(t, "ok\n")
	equal(t, "requests passed on", len(node.seen()), passed)

	config := configOf(cellOf("blr", 1, node))
	config.Limits.RequestsPerSecond = 2
	must(t, r.reload(config))
	r.wantAllowance(2*burstSeconds, "Authorization", bearerOf(t, order.Customer, "ravi"))
	r.open(aRead, "").wantText(t, "ok")
}

func TestALoadBalancerNamesTheAddress(t *testing.T) {
	r, _ := startLimited(t, configs.CallerLimits{AddressRequestsPerSecond: 1, AddressHeader: "x-forwarded-for"}, startNode(t, says("ok")))
	for _, same := range [][]string{
		{"192.0.2.1", "198.51.100.7, 192.0.2.1", "::ffff:192.0.2.1"},
		{"192.0.2.1,192.0.2.2"},
		{"2001:db8:0:1::1", "2001:db8:0:1:ffff::2"},
		{"2001:db8:0:2::1"},
		{"", "unknown", "127.0.0.1"},
	} {
		r.wantAllowance(burstSeconds, forwardedFor, same[0])
		for _, address := range same[1:] {
			r.wantAllowance(0, forwardedFor, address)
		}
	}
	r.dial().send("GET /cities HTTP/1.1\r\nHost: router\r\nX-Forwarded-For: 192.0.2.9\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n").wantLimited(t)
}

func TestStreamsAreLimitedForEachCaller(t *testing.T) {
	node := startNode(t, refuses(refusal.NotFound, ""), streamsAndStays(api.StreamHead))
	r, _ := startLimited(t, configs.CallerLimits{Streams: 1, StaffStreams: 2}, node)
	dosa := bearerOf(t, order.Restaurant, "blr.dosa")
	r.open(aStream, "", "Authorization", dosa).wantProblem(t, http.StatusNotFound, refusal.NotFound, "node")
	for token, most := range map[string]int{dosa: 1, bearerOf(t, order.Restaurant, "blr.idli"): 1, bearer(t, order.Support): 2} {
		for range most {
			equal(t, "status", r.open(aStream, "", "Authorization", token).status, http.StatusOK)
		}
		r.open(aStream, "", "Authorization", token).wantLimited(t)
	}
	r.open("GET /restaurants/blr.dosa/events?access_token="+strings.TrimPrefix(dosa, "Bearer "), "").wantLimited(t)
	r.wantMetric("tiffin_router_open_streams 4")
}

func TestAStreamsPlaceIsFreedWhenItEnds(t *testing.T) {
	events := make(chan string)
	node := startNode(t, streams(api.StreamHead+event("1")), refuses(refusal.Unauthenticated, ""), streamsFrom(t, api.StreamHead, events))
	r, _ := startLimited(t, configs.CallerLimits{Streams: 1}, node)
	uri := "/restaurants/blr.dosa/events?access_token=" + strings.TrimPrefix(bearer(t, order.Restaurant), "Bearer ")
	r.open("GET "+uri, "").wantEvents(t, event("1"))

	leaving := r.dial()
	equal(t, "status after the node ended one", leaving.get(uri).status, http.StatusOK)
	r.open("GET "+uri, "").wantLimited(t)
	must(t, leaving.Close())
	// The router learns that a caller has gone only by writing to it.
	deadline := time.Now().Add(testTimeout)
	for r.open("GET "+uri, "").status != http.StatusOK {
		events <- event("2")
		if time.Now().After(deadline) {
			t.Fatal("the place of a caller who left is still taken")
		}
	}
}

func TestASlowClientIsTimedOut(t *testing.T) {
	node := startNode(t, says("ok"))
	r, _ := startLimited(t, configs.CallerLimits{ClientTimeout: configs.Duration(50 * time.Millisecond)}, node)
	for _, part := range []string{"", "POST /orders HTTP/1.1\r\nHo", "POST /orders HTTP/1.1\r\nHost: router\r\nContent-Length: 9\r\n\r\n{"} {
		conn := r.dial()
		conn.send(part).wantProblem(t, http.StatusRequestTimeout, refusal.RequestTimeout, "request")
		if _, err := conn.replies.ReadByte(); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("after %q the connection stayed open: %v", part, err)
		}
	}
	equal(t, "requests passed on", len(node.seen()), 0)
}

func TestEachSearchReachesANodeAndSharesTheAllowanceOfBrowsing(t *testing.T) {
	const aSearch = "GET /search?lat=10.5&lng=10.5&q=dosa"
	node := startNode(t, says("list"), says("first"), says("second"), says("third"))
	r, _ := startLimited(t, configs.CallerLimits{AddressRequestsPerSecond: 1}, node)
	r.open(aList, "").wantText(t, "list")
	for _, want := range []string{"first", "second", "third"} {
		r.open(aSearch, "").wantText(t, want)
	}
	r.open(aSearch, "").wantLimited(t)
}
