package sandbox

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
)

func TestADirectoryServesOneSandbox(t *testing.T) {
	dir := t.TempDir()
	openRig(t, dir, "INR")
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "in use by another sandbox") {
		t.Errorf("got %v", err)
	}
}

// loggedAddress passes on the address from each line of a JSON log.
type loggedAddress chan string

func (l loggedAddress) Write(line []byte) (int, error) {
	var record struct {
		Address string `json:"address"`
	}
	err := json.Unmarshal(line, &record)
	l <- record.Address
	return len(line), err
}

func TestRunServesUntilItsContextEnds(t *testing.T) {
	dir := t.TempDir()
	address := make(loggedAddress, 1)
	ended := make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		ended <- Run(ctx, Options{Dir: dir, Listen: "127.0.0.1:0"}, slog.New(slog.NewJSONHandler(address, nil)))
	}()

	client := &rig{T: t, transport: &http.Transport{}}
	select {
	case listening := <-address:
		client.url = "http://" + listening
	case err := <-ended:
		t.Fatal(err)
	}
	if got := client.send("GET /livez", "", "Authorization", ""); got.code != http.StatusOK {
		t.Errorf("/livez gave %d", got.code)
	}
	client.send(createRoute, visaForm)
	stop()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	openRig(t, dir, "INR").expectBooks("1", 1000, 0, 0, false)
}

func BenchmarkAuthoriseOnDisk(b *testing.B) {
	s, err := Open(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	config := configs.Payments{URL: "http://sandbox.invalid", SecretKey: testKey}
	g, err := gateway.New(gateway.Options{Config: config, Currency: "INR", Transport: s.Transport()})
	if err != nil {
		b.Fatal(err)
	}
	var orders atomic.Int64
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := g.Do(b.Context(), holdOf(strconv.FormatInt(orders.Add(1), 10), "pm_card_visa")); err != nil {
				b.Error(err)
			}
		}
	})
}
