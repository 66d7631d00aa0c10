package importer

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	node "tiffin/cell"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd"
	"tiffin/raftfsm/order"
	"tiffin/router"
)

// testTimeout bounds every wait. Only a failing test uses it up.
const testTimeout = time.Minute

// square is a city from latitude 50 to 51, one degree wide.
func square(id string, number int, currency string, west int) configs.City {
	boundary := fmt.Appendf(nil, `{"type":"Polygon","coordinates":[[[%[1]d,50],[%[2]d,50],[%[2]d,51],[%[1]d,51],[%[1]d,50]]]}`, west, west+1)
	return configs.City{ID: id, Number: number, Name: id, Currency: currency, Timezone: "UTC", BoundaryGeoJSON: boundary}
}

// start runs a router and a node for each city, and returns an operator.
func start(t *testing.T, cities ...configs.City) *client.Caller {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	routing := configs.Router{RetryFor: configs.Duration(testTimeout), AttemptTimeout: configs.Duration(testTimeout)}
	routing.Auth.Secret = rand.Text() + rand.Text()
	for _, city := range cities {
		listener, url := bind(t)
		config := configs.DefaultNode()
		config.ID = city.ID + "-1"
		config.DataDir = t.TempDir()
		config.RaftListen = "127.0.0.1:0"
		config.City = city
		config.Auth = routing.Auth
		config.Members = []configs.Member{{ID: config.ID, Raft: config.RaftListen, URL: url}}
		config.Raft.ElectionTimeout = configs.Duration(20 * time.Millisecond)
		config.Payments = configs.Payments{URL: url, SecretKey: "sk_test_unused"} // nothing is paid for
		running, err := node.Start(node.Options{Config: config, Log: log})
		must(t, err)
		t.Cleanup(func() { must(t, running.Close()) })
		ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
		t.Cleanup(cancel)
		must(t, running.WaitReady(ctx))
		server, err := httpd.New(running, config, log)
		must(t, err)
		serveOn(t, server, listener)
		routing.Cells = append(routing.Cells, configs.Cell{City: city, Nodes: []string{url}})
	}
	front, err := router.New(routing, log)
	must(t, err)
	listener, url := bind(t)
	serveOn(t, front, listener)
	tiffin := client.New(url, routing.Auth.Secret)
	t.Cleanup(tiffin.Close)
	return tiffin.As(order.Operator, "olu")
}

func bind(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return listener, "http://" + listener.Addr().String()
}

type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

func serveOn(t *testing.T, s server, listener net.Listener) {
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), testTimeout)
		defer cancel()
		must(t, s.Shutdown(ctx))
		must(t, <-served)
	})
}

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantPrinted(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// wantNotes checks how each note starts, written as "line 2: cause".
func wantNotes(t *testing.T, notes []Note, want ...string) {
	t.Helper()
	if len(notes) != len(want) {
		t.Fatalf("got %q, want %q", notes, want)
	}
	for i, note := range notes {
		if got := note.Where + ": " + note.Cause; !strings.HasPrefix(got, want[i]) {
			t.Errorf("got %q, want %q", got, want[i])
		}
	}
}
