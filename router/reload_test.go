package router

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func (r *testRouter) reload(config configs.Router) error {
	return r.Reload(func() (configs.Router, error) { return config, nil })
}

// rawConn is a single connection to the router. An http.Client would silently replace one that was closed.
type rawConn struct {
	net.Conn
	t       testing.TB
	replies *bufio.Reader
}

func (r *testRouter) dial() rawConn {
	conn, err := net.Dial("tcp", r.address)
	must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	must(r.t, conn.SetDeadline(time.Now().Add(testTimeout)))
	return rawConn{conn, r.t, bufio.NewReader(conn)}
}

func (c rawConn) send(text string) reply {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	must(c.t, err)
	response, err := http.ReadResponse(c.replies, nil) //nolint:bodyclose // it is closed with its connection
	must(c.t, err)
	return reply{response.StatusCode, response.Header, response.Body}
}

func (c rawConn) get(uri string) reply {
	return c.send("GET " + uri + " HTTP/1.1\r\nHost: router\r\n\r\n")
}

// streamsFrom opens a stream, and writes to it what the channel brings.
func streamsFrom(t testing.TB, head string, more <-chan string) http.HandlerFunc {
	return streamsThen(head, func(conn io.ReadWriter) {
		for {
			select {
			case text := <-more:
				_, _ = io.WriteString(conn, text)
			case <-t.Context().Done():
				return
			}
		}
	})
}

func (r reply) wantNext(t testing.TB, want string) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(r.body, got)
	must(t, err)
	equal(t, "next in the body", string(got), want)
}

func TestAReloadAddsACityAndDisturbsNoConnection(t *testing.T) {
	events := make(chan string, 1)
	node := startNode(t, streamsFrom(t, api.StreamHead+event("1"), events), says("blr"))
	blr := cellOf("blr", 1, node)
	r := startRouter(t, nil, blr)
	stream, kept := r.open(aStream, ""), r.dial()
	stream.wantNext(t, event("1"))
	kept.get("/restaurants/del.dosa").wantProblem(t, http.StatusNotFound, refusal.NotFound, "id")

	must(t, r.reload(configOf(blr, cellOf("del", 2, startNode(t, says("del"))))))
	kept.get("/restaurants/del.dosa").wantText(t, "del")
	kept.get("/restaurants?lat=10.5&lng=20.5").wantText(t, "del")
	kept.get("/restaurants/blr.dosa").wantText(t, "blr")
	events <- event("2")
	stream.wantNext(t, event("2"))
	equal(t, "requests to blr", len(node.seen()), 2)

	must(t, r.reload(configOf(blr)))
	kept.get("/cities/del").wantProblem(t, http.StatusNotFound, refusal.NotFound, "id")
}

func TestARefusedReloadChangesNothing(t *testing.T) {
	blr, other := cellOf("blr", 1, startNode(t, says("blr"))), startNode(t, says("other"))
	overlapping := cellOf("del", 2, other)
	overlapping.City.BoundaryGeoJSON = square(10)
	badFile := filepath.Join(t.TempDir(), "router.toml")
	must(t, os.WriteFile(badFile, []byte("listen = "), 0o600))
	changed := func(keysURL string, cells ...configs.Cell) func() (configs.Router, error) {
		config := configOf(cells...)
		config.Auth = configs.Auth{Secret: "another " + secret, JWKSURL: keysURL}
		config.Limits.RequestsPerSecond = 1
		return func() (configs.Router, error) { return config, nil }
	}
	r := startRouter(t, fiveRounds, blr)
	customer := bearer(t, order.Customer)
	for cause, load := range map[string]func() (configs.Router, error){
		"del overlaps blr": changed("", cellOf("blr", 1, other), overlapping),
		"can never change": changed("", cellOf("blr", 3, other), cellOf("del", 2, other)),
		"auth.jwks_url":    changed("no URL", cellOf("blr", 1, other), cellOf("del", 2, other)),
		"not valid TOML":   func() (configs.Router, error) { return configs.LoadRouter(badFile) },
	} {
		r.wantMetric("tiffin_router_config_loaded 1")
		if err := r.Reload(load); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		r.wantMetric("tiffin_router_config_loaded 0")
		for range 2 * burstSeconds {
			r.open("GET /orders/"+orderIn(1), "", "Authorization", customer).wantText(t, "blr")
		}
		r.open("GET /cities/del", "").wantProblem(t, http.StatusNotFound, refusal.NotFound, "id")
		must(t, r.reload(configOf(blr)))
	}
}

func TestAReloadReplacesTheKeys(t *testing.T) {
	config := configOf(cellOf("blr", 1, deadNode(t)))
	r, operator := startConfigured(t, config, nil), bearer(t, order.Operator)
	config.Auth = configs.Auth{Secret: "another " + secret, OtherSecrets: []string{secret}}
	must(t, r.reload(config))
	equal(t, "status", r.open("GET /metrics", "", "Authorization", operator).status, http.StatusOK)
	config.Auth.OtherSecrets = nil
	must(t, r.reload(config))
	r.open("GET /metrics", "", "Authorization", operator).wantProblem(t, http.StatusUnauthorized, refusal.Unauthenticated, "Authorization")
}

// membership is what some nodes say of their cell.
type membership struct{ voters atomic.Pointer[[]string] }

// set replaces the voters. The first of them is the leader.
func (m *membership) set(voters ...*fakeNode) {
	urls := cellOf("", 0, voters...).Nodes
	m.voters.Store(&urls)
}

func (m *membership) start(t testing.TB, name string) *fakeNode {
	return startNodeOn(t, listen(t), func(w http.ResponseWriter, _ *http.Request) {
		voters := *m.voters.Load()
		w.Header().Set(api.HeaderLeader, voters[0])
		w.Header().Set(api.HeaderMembers, strings.Join(voters, " "))
	}, func(w http.ResponseWriter, r *http.Request) {
		if leader := (*m.voters.Load())[0]; leader != "http://"+r.Host {
			refuses(refusal.Unavailable, leader)(w, r)
		} else {
			says(name)(w, r)
		}
	})
}

func (r *testRouter) wantNodes(want ...*fakeNode) {
	r.t.Helper()
	var urls []string
	for _, n := range r.cities.Load().byID["blr"].nodes() {
		urls = append(urls, n.url)
	}
	equal(r.t, "nodes", strings.Join(urls, " "), strings.Join(cellOf("", 0, want...).Nodes, " "))
}

func TestALeaderThatIsNotInTheFileIsFound(t *testing.T) {
	var cell membership
	listed, added := cell.start(t, "listed"), cell.start(t, "added")
	cell.set(added, listed)
	r := startRouter(t, func(timing *timing) { timing.membersInterval = 2 * testTimeout }, cellOf("blr", 1, listed))
	r.open(aWrite, "").wantText(t, "added")
	r.wantNodes(listed, added)
}

func TestARemovedMemberIsDropped(t *testing.T) {
	var cell, stale membership
	listed, removed := cell.start(t, "listed"), stale.start(t, "removed")
	cell.set(listed, removed)
	stale.set(listed, removed)
	r := startRouter(t, nil, cellOf("blr", 1, listed))
	blr := r.cities.Load().byID["blr"]
	blr.askForMembers()
	must(t, r.reload(configOf(cellOf("blr", 1, listed))))
	r.wantNodes(listed, removed)
	r.wantMetric(`tiffin_router_node_up{city="blr",node="` + removed.url + `"} 1`)

	cell.set(listed)
	blr.askForMembers()
	r.wantNodes(listed)
	equal(t, "in the metrics", strings.Contains(r.scrape(), removed.url+`"`), false)
}

func TestAReloadMovesACityToAnotherCell(t *testing.T) {
	var before, after membership
	old, restored := before.start(t, "old"), after.start(t, "restored")
	before.set(old)
	after.set(restored)
	r := startRouter(t, nil, cellOf("blr", 1, old))
	blr := r.cities.Load().byID["blr"]
	blr.askForMembers()
	r.open(aWrite, "").wantText(t, "old")

	must(t, r.reload(configOf(cellOf("blr", 1, restored))))
	r.open(aWrite, "").wantText(t, "restored")
	blr.askForMembers()
	r.wantNodes(restored)
}
