package router

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	secret = "a secret of at least thirty-two bytes"

	// testTimeout is a wait that only a failing test reaches.
	testTimeout = time.Minute
)

// received is a request as a node saw it.
type received struct {
	method, uri, body string
	header            http.Header
}

type fakeNode struct {
	url string

	mu       sync.Mutex
	requests []received // without probes
}

// startNode serves the handlers in turn, one for each request, and the last from then on.
func startNode(t testing.TB, handlers ...http.HandlerFunc) *fakeNode {
	return startNodeOn(t, listen(t), func(http.ResponseWriter, *http.Request) {}, handlers...)
}

func startNodeOn(t testing.TB, listener net.Listener, livez http.HandlerFunc, handlers ...http.HandlerFunc) *fakeNode {
	n := &fakeNode{url: "http://" + listener.Addr().String()}
	testContext := func(net.Listener) context.Context { return t.Context() }
	server := &httptest.Server{Listener: listener, Config: &http.Server{BaseContext: testContext}}
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/livez":
			livez(w, r)
		case serve.SessionPath:
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, serve.SessionHead)
			session := serve.NewSession(conn, false, testTimeout)
			context.AfterFunc(t.Context(), func() { _ = session.Close() })
			_ = (&http.Server{Handler: server.Config.Handler, BaseContext: server.Config.BaseContext}).Serve(session)
		default:
			body, _ := io.ReadAll(r.Body)
			n.mu.Lock()
			handler := handlers[min(len(n.requests), len(handlers)-1)]
			n.requests = append(n.requests, received{r.Method, r.RequestURI, string(body), r.Header})
			n.mu.Unlock()
			handler(w, r)
		}
	})
	server.Start()
	t.Cleanup(server.Close)
	return n
}

func (n *fakeNode) seen() []received {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.requests)
}

// deadNode refuses connections. Its port stays bound, so that nothing else can take it.
func deadNode(t testing.TB) *fakeNode {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(t, err)
	t.Cleanup(func() { _ = syscall.Close(fd) })
	must(t, syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(fd)
	must(t, err)
	return &fakeNode{url: fmt.Sprintf("http://127.0.0.1:%d", bound.(*syscall.SockaddrInet4).Port)}
}

// says answers 200 as a leader would.
func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(api.HeaderLeader, "http://"+r.Host)
		_, _ = io.WriteString(w, text)
	}
}

func refuses(code refusal.Code, leaderURL string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		problem := api.ProblemOf(refusal.New(code, "node: says no"))
		if leaderURL != "" {
			w.Header().Set(api.HeaderLeader, leaderURL)
		}
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(problem.Status)
		_ = json.MarshalWrite(w, problem)
	}
}

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func freezes(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// cellOf makes a city of one degree square, from latitude 10 and longitude 10 × number.
func cellOf(id string, number int, nodes ...*fakeNode) configs.Cell {
	cell := configs.Cell{City: configs.City{ID: id, Number: number, BoundaryGeoJSON: square(10 * number)}}
	for _, n := range nodes {
		cell.Nodes = append(cell.Nodes, n.url)
	}
	return cell
}

func square(west int) []byte {
	return fmt.Appendf(nil, `{"type":"Polygon","coordinates":[[[%[1]d,10],[%[2]d,10],[%[2]d,11],[%[1]d,11],[%[1]d,10]]]}`, west, west+1)
}

type testRouter struct {
	*Router
	t       testing.TB
	address string
	client  *http.Client
	logged  *lockedText
}

// startRouter serves the cells, after adjust, if given, has changed the timing.
func startRouter(t testing.TB, adjust func(*timing), cells ...configs.Cell) *testRouter {
	return startTunedRouter(t, 0, adjust, cells...)
}

func startTunedRouter(t testing.TB, cacheMiB int64, adjust func(*timing), cells ...configs.Cell) *testRouter {
	config := configOf(cells...)
	config.CacheMiB = cacheMiB
	return startConfigured(t, config, adjust)
}

func configOf(cells ...configs.Cell) configs.Router {
	return configs.Router{
		RetryFor:       configs.Duration(testTimeout),
		AttemptTimeout: configs.Duration(testTimeout),
		Auth:           configs.Auth{Secret: secret},
		Cells:          cells,
	}
}

func startConfigured(t testing.TB, config configs.Router, adjust func(*timing)) *testRouter {
	logged := &lockedText{}
	timing := newTiming(config)
	timing.heartbeat, timing.membersInterval = testTimeout, testTimeout
	if adjust != nil {
		adjust(timing)
	}
	r, err := newRouter(config, timing, slog.New(slog.NewTextHandler(logged, &slog.HandlerOptions{Level: slog.LevelDebug})))
	must(t, err)
	listener, served := listen(t), make(chan error)
	go func() { served <- r.Serve(listener) }()
	client := &http.Client{Transport: &http.Transport{}, Timeout: testTimeout}
	t.Cleanup(func() {
		client.CloseIdleConnections()
		must(t, r.Shutdown(context.WithoutCancel(t.Context())))
		must(t, <-served)
	})
	return &testRouter{Router: r, t: t, address: listener.Addr().String(), client: client, logged: logged}
}

// fiveRounds makes the clock move only in pauses, each of which uses up a fifth of the time for retries.
func fiveRounds(timing *timing) {
	var elapsed atomic.Int64
	start := time.Now()
	timing.now = func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	timing.sleep = func(time.Duration) { elapsed.Add(int64(timing.retryFor / 5)) }
}

type reply struct {
	status int
	header http.Header
	body   io.Reader
}

// open sends "METHOD /uri" with headers given as name, value, name, value.
func (r *testRouter) open(line, body string, headers ...string) reply {
	r.t.Helper()
	method, uri, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, "http://"+r.address+uri, strings.NewReader(body))
	must(r.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := r.client.Do(request)
	must(r.t, err)
	r.t.Cleanup(func() { _ = response.Body.Close() })
	return reply{response.StatusCode, response.Header, response.Body}
}

func (r reply) text(t testing.TB) string {
	t.Helper()
	text, err := io.ReadAll(r.body)
	must(t, err)
	return string(text)
}

func (r reply) wantText(t testing.TB, want string) {
	t.Helper()
	if text := r.text(t); r.status != http.StatusOK || text != want {
		t.Fatalf("got %d %.300q, want 200 %.300q", r.status, text, want)
	}
}

func (r reply) wantProblem(t testing.TB, status int, code refusal.Code, field string) {
	t.Helper()
	var problem api.Problem
	must(t, json.UnmarshalRead(r.body, &problem))
	if r.status != status || problem.Code != code || !strings.HasPrefix(problem.Detail, field+": ") {
		t.Fatalf("got %d %+v, want %d %s about %s", r.status, problem, status, code, field)
	}
	equal(t, "content type", r.header.Get("Content-Type"), "application/problem+json")
	equal(t, "leader header", r.header.Get(api.HeaderLeader), "")
	if status == http.StatusServiceUnavailable {
		equal(t, "Retry-After", r.header.Get("Retry-After"), "1")
	}
}

func bearer(t testing.TB, role order.Role) string {
	token, err := auth.Mint(secret, auth.Caller{Actor: order.Actor{Role: role, ID: "blr.someone"}, ExpiresAt: time.Now().Add(time.Hour)})
	must(t, err)
	return "Bearer " + token
}

func orderIn(cityNumber int) string { return order.NextID(0, 1_700_000_000_000, cityNumber).String() }

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
