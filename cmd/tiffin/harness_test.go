package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	// testTimeout bounds every wait. Only a failing test uses it up.
	testTimeout  = 3 * time.Minute
	pollInterval = 20 * time.Millisecond

	raceOptions = "atexit_sleep_ms=0" // or each process would linger for a second
	raceReport  = "DATA RACE"

	cityFile  = "../../configs/examples/blr.toml"
	shopID    = "blr.dosa"
	dosaPrice = 1000
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testContext(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	return ctx
}

// eventually polls until check returns no error.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	ctx := testContext(t)
	for {
		err := check()
		if err == nil {
			return
		}
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting: %v", err)
		case <-time.After(pollInterval):
		}
	}
}

// retry repeats a call for as long as the city says to, as an app would. On a busy
// machine an election can come at any time.
func retry[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for {
		reply, err := call()
		if code := client.CodeOf(err); code != refusal.Unavailable && code != refusal.OutcomeUnknown {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, err
		case <-time.After(pollInterval):
		}
	}
}

// failOnRaces looks through the files that match a pattern when the test ends.
func failOnRaces(t *testing.T, pattern string) {
	t.Cleanup(func() {
		files, err := filepath.Glob(pattern)
		must(t, err)
		for _, file := range files {
			if text, _ := os.ReadFile(file); strings.Contains(string(text), raceReport) {
				t.Errorf("%s:\n%s", file, text)
			} else if t.Failed() {
				t.Logf("%s ends:\n%s", file, text[max(0, len(text)-2000):])
			}
		}
	})
}

// running is a tiffin command, with the processes that it starts.
type running struct {
	t       *testing.T
	process *os.Process
	dir     string
	exited  chan struct{}
	failure error
	family  *os.File // a pipe that every process inherits, so it reads as ended once they have all gone
}

func launch(t *testing.T, args ...string) *running {
	t.Helper()
	r := &running{t: t, dir: t.TempDir(), exited: make(chan struct{})}
	failOnRaces(t, filepath.Join(r.dir, "*"))
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(r.dir, name))
		must(t, err)
		t.Cleanup(func() { file.Close() })
		return file
	}
	family, inherited, err := os.Pipe()
	must(t, err)
	defer inherited.Close()

	command := exec.Command("tiffin", args...)
	// Races are reported here, since a replay removes its processes' logs.
	command.Env = append(os.Environ(), "GORACE="+raceOptions+` log_path="`+filepath.Join(r.dir, "race")+`"`)
	command.Stdout = create("stdout")
	command.Stderr = create("stderr")
	command.ExtraFiles = []*os.File{inherited}
	must(t, command.Start())
	r.process = command.Process
	r.family = family
	go func() {
		r.failure = command.Wait()
		close(r.exited)
	}()
	t.Cleanup(func() {
		defer family.Close()
		_ = r.process.Signal(syscall.SIGTERM)
		if r.awaitFamily() != nil {
			_ = r.process.Kill()
		}
		<-r.exited
	})
	return r
}

func (r *running) awaitFamily() error {
	_ = r.family.SetReadDeadline(time.Now().Add(testTimeout))
	_, err := io.ReadAll(r.family)
	return err
}

// finish waits until the command has succeeded and left no process, and returns what it printed.
func (r *running) finish() string {
	r.t.Helper()
	if err := r.awaitFamily(); err != nil {
		r.t.Fatalf("a process is still running: %v", err)
	}
	<-r.exited
	must(r.t, r.failure)
	return r.printed()
}

func (r *running) stop() {
	r.t.Helper()
	must(r.t, r.process.Signal(syscall.SIGTERM))
	r.finish()
}

func (r *running) printed() string {
	text, err := os.ReadFile(filepath.Join(r.dir, "stdout"))
	must(r.t, err)
	return string(text)
}

// await is like eventually, but fails at once if the command ends.
func (r *running) await(check func() error) {
	r.t.Helper()
	eventually(r.t, func() error {
		select {
		case <-r.exited:
			r.t.Fatalf("the command ended early: %v", r.failure)
		default:
		}
		return check()
	})
}

func unless(holds bool, complaint string) error {
	if holds {
		return nil
	}
	return errors.New(complaint)
}

func openShop(t testing.TB, tiffin *client.Client) {
	t.Helper()
	operator := tiffin.As(order.Operator, "olu")
	_, err := retry(testContext(t), func() (int, error) {
		if err := operator.PutRestaurant(shopID, api.RestaurantBody{Name: "Dosa Corner", Point: api.At(12.975, 77.6)}); err != nil {
			return 0, err
		}
		return operator.PutMenu(shopID, []catalog.Item{{ID: "masala", Name: "Masala dosa", Price: dosaPrice}})
	})
	must(t, err)
}

func dosaCart() api.Cart {
	return api.Cart{
		RestaurantID: shopID,
		MenuVersion:  1,
		Items:        []api.CartItem{{ItemID: "masala", Quantity: 1}},
		Address:      &api.Address{Point: api.At(12.97, 77.59)},
	}
}

func orderDosa(ctx context.Context, tiffin *client.Client, key string) (api.Order, error) {
	return retry(ctx, func() (api.Order, error) {
		return tiffin.As(order.Customer, "asha").Place(key, api.Checkout{PaymentMethodID: "pm_card_visa", Cart: dosaCart()})
	})
}
