package apitest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cell"
	"tiffin/configs"
	"tiffin/httpd"
	"tiffin/raftfsm/logtime"
	"tiffin/router"
)

// testTimeout bounds every wait. Only a failing test uses it up.
const testTimeout = time.Minute

const boundary = `{"type":"Polygon","coordinates":[[[77.4,12.8],[77.8,12.8],[77.8,13.2],[77.4,13.2],[77.4,12.8]]]}`

var opening = time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)

// city is a running deployment of the one city "blr", on a clock that stands still until it is stepped.
type city struct {
	t                              testing.TB
	routerURL, nodeURL, sandboxURL string
	secret                         string
	http                           *http.Client
	handler                        fasthttp.RequestHandler // the node's, without a network
	now                            logtime.Time
	config                         configs.Node
	provider                       *provider
}

// startEmpty starts a city with no restaurants or couriers. It stops with the test.
func startEmpty(t testing.TB, tune ...func(*configs.Node)) *city {
	t.Helper()
	front, back := bind(t), bind(t)
	c := &city{
		t:         t,
		routerURL: "http://" + front.Addr().String(),
		nodeURL:   "http://" + back.Addr().String(),
		secret:    rand.Text() + rand.Text(),
		now:       logtime.Of(opening),
	}
	c.http = &http.Client{Transport: checking{&http.Transport{}, c}, Timeout: testTimeout}
	c.startProvider()
	config := c.nodeConfig()
	for _, adjust := range tune {
		adjust(&config)
	}
	c.config = config
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))

	node, err := cell.Start(cell.Options{Config: config, Log: log, Format: httpd.MessageFormat(&config.City)})
	must(t, err)
	t.Cleanup(func() { must(t, node.Close()) })
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	must(t, node.WaitReady(ctx))
	server, err := httpd.New(node, config, log)
	must(t, err)
	c.handler = server.Handler()
	serveOn(t, server, back)

	routing, err := router.New(configs.Router{
		RetryFor: configs.Duration(testTimeout), AttemptTimeout: configs.Duration(testTimeout), Auth: config.Auth,
		Cells: []configs.Cell{{City: config.City, Nodes: []string{c.nodeURL}}},
	}, log)
	must(t, err)
	serveOn(t, routing, front)
	t.Cleanup(c.http.CloseIdleConnections)
	return c
}

func (c *city) nodeConfig() configs.Node {
	config := configs.DefaultNode()
	config.ID = "blr-1"
	config.DataDir = c.t.TempDir()
	config.RaftListen = "127.0.0.1:0"
	config.City = configs.City{
		ID:              "blr",
		Number:          1,
		Name:            "Bengaluru",
		Currency:        "INR",
		Timezone:        "Asia/Kolkata",
		BoundaryGeoJSON: []byte(boundary),
	}
	// A cell of one never dials its own Raft address, and has nobody to wait for.
	config.Members = []configs.Member{{ID: config.ID, Raft: config.RaftListen, URL: c.nodeURL}}
	config.Raft.ElectionTimeout = configs.Duration(20 * time.Millisecond)
	config.Auth.Secret = c.secret
	config.Payments = configs.Payments{URL: c.sandboxURL, SecretKey: providerKey, WebhookSecret: webhookSecret, Multicapture: true}
	config.Testing.VirtualClock = opening
	return config
}

// withRules tunes a city's first rules.
func withRules(rules map[string]any) func(*configs.Node) {
	return func(config *configs.Node) { config.City.Rules = rules }
}

func bind(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

func serveOn(t testing.TB, s server, listener net.Listener) {
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), testTimeout)
		defer cancel()
		must(t, s.Shutdown(ctx))
		must(t, <-served)
	})
}

// advance moves the clock, and returns once the provider has answered every call, the
// deadlines that are due have fired and dispatch has run.
func (c *city) advance(seconds int64) {
	c.t.Helper()
	c.now = c.now.Plus(seconds)
	c.as(operator).do("POST /cities/blr/clock", fmt.Sprintf(`{"now":%q}`, c.now)).is(200, fmt.Sprintf(`{"now":%q}`, c.now))
}

// settle is advance with no time passing.
func (c *city) settle() {
	c.t.Helper()
	c.advance(0)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
