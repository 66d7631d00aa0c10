package bench

import (
	"bufio"
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func peerScript(t *testing.T, name, text string) *Options {
	options := &Options{Peers: t.TempDir(), Couriers: 123}
	must(t, os.WriteFile(filepath.Join(options.Peers, name), []byte(text), 0o600))
	return options
}

func TestAnInterruptedPeerCleansUp(t *testing.T) {
	// Like the real ones, it waits for a child, and stops its servers in a trap.
	options := peerScript(t, "postgres.sh", `cd "$(dirname "$0")"
trap 'touch cleaned' EXIT
trap 'exit 130' INT TERM
(echo >started; exec sleep 20 >/dev/null 2>&1)`)
	started := filepath.Join(options.Peers, "started")
	must(t, syscall.Mkfifo(started, 0o600))
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		if pipe, err := os.Open(started); err == nil {
			_, _ = bufio.NewReader(pipe).ReadByte()
			_ = pipe.Close()
		}
	}()
	if _, err := postgres(1)(ctx, options, nil); err == nil {
		t.Error("it gave figures")
	}
	_, err := os.Stat(filepath.Join(options.Peers, "cleaned"))
	must(t, err)
}

func TestRedisHoldsAsManyCouriers(t *testing.T) {
	options := peerScript(t, "redis-geo.sh", `echo "{\"geoadd_per_s\":${MEMBERS:-200000}}"`)
	peer, err := redis("geoadd")(t.Context(), options, nil)
	must(t, err)
	if peer.PerSecond != 123 {
		t.Errorf("it held %.0f", peer.PerSecond)
	}
}

func TestAFirstPageMustHoldTheQuickest(t *testing.T) {
	zone, err := geoindex.ParseZone([]byte(boundary))
	must(t, err)
	at := geoindex.Point{Lat: 13, Lng: 77.6}
	city := &town{rig: &rig{Options: &Options{}}, zone: zone}
	for i := range 2 * api.UsualListings {
		city.shops = append(city.shops, shop{
			id:          city.partyID("shop", i),
			at:          moveSlightly(rand.New(rand.NewPCG(1, uint64(i))), at),
			prepSeconds: int64(600 + 10*i),
		})
	}
	all := city.listingsFor(at)
	for name, test := range map[string]struct {
		shown []api.Listing
		right bool
	}{
		"the quickest":    {all[:api.UsualListings], true},
		"all but the top": {all[1 : api.UsualListings+1], false},
		"a short page":    {all[:1], false},
	} {
		body := encode(api.Listings{Restaurants: test.shown, NextCursor: new("next")})
		if err := city.check(listing{at, body}); (err == nil) != test.right {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPositionsThatAreAcknowledgedAndDroppedAreFound(t *testing.T) {
	const couriers = 10
	var mu sync.Mutex
	online := map[string]bool{}
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch courier, isReport := strings.CutSuffix(r.URL.Path, "/position"); {
		case isReport:
			w.WriteHeader(http.StatusNoContent)
			if len(online) < couriers {
				online[courier] = true
			}
		case online[courier]:
			_, _ = w.Write([]byte(`{"status":"AVAILABLE"}`))
		default:
			_, _ = w.Write([]byte(`{"status":"OFFLINE"}`))
		}
	}))
	defer router.Close()
	r := &rig{
		Options: &Options{Duration: time.Millisecond, Couriers: couriers},
		address: router.Listener.Addr().String(),
		router:  client.Secured(router.URL, strings.Repeat("s", 32), nil),
	}
	defer r.close()
	r.config.City.BoundaryGeoJSON = []byte(boundary)
	if _, err := reportPositions(t.Context(), r); err == nil || !strings.Contains(err.Error(), "offline") {
		t.Errorf("got %v", err)
	}
}

func TestAConnectionThatHasLongBeenIdleIsNotUsedAgain(t *testing.T) {
	router := httptest.NewServer(http.NotFoundHandler())
	defer router.Close()
	conn := &connection{rig: &rig{address: router.Listener.Addr().String()}}
	defer conn.close()
	for range 2 {
		_, err := conn.call(request{method: http.MethodGet, path: "/"}, http.StatusNotFound)
		must(t, err)
		router.CloseClientConnections()
		conn.deadline = conn.deadline.Add(-serve.IdleTimeout)
	}
}
