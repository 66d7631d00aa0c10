package chaos

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/chaos/check"
)

var plant = flag.Bool("plant", false, "build each planted bug, and see a chaos run catch it")

// A planted bug exists only here, as edits that the go command lays over the source for one build.
type plantedBug struct {
	name     string
	edits    []edit
	faults   string
	caughtBy string
}

type edit struct{ file, from, to string }

var plantedBugs = []plantedBug{
	{"the applied index is not checked", []edit{
		{"raftfsm/fsm.go", "entry.Index <= state.meta.Applied || f.isHalted()", "f.isHalted()"},
	}, "kill-follower", "replicas"},
	{"each attempt has a fresh provider key", []edit{
		{"cell/payments/gateway/transport.go", "RoundTrip(request *http.Request) (*http.Response, error) {",
			`RoundTrip(request *http.Request) (*http.Response, error) { request.Header.Set("Idempotency-Key", time.Now().String())`},
	}, "provider-loses-replies", "books"},
	{"a write is acknowledged before it is committed", []edit{
		{"cell/propose.go", "	timeout := time.NewTimer(proposeTimeout)", `
			if menu, is := request.Command.(*raftfsm.PutMenu); is {
				var next int
				p.consensus.snapshots.(*snapshotStore).fsm.View(func(s *raftfsm.State) { next = s.Restaurant(menu.RestaurantID).MenuVersion + 1 })
				select {
				case result := <-mine.answer:
					return result.Outcome, result.Err
				case <-time.After(100 * time.Millisecond):
					return raftfsm.Outcome{MenuVersion: next}, nil
				}
			}
			timeout := time.NewTimer(proposeTimeout)`},
	}, "partition-leader", "durable"},
	{"a follower reads without catching up", []edit{
		{"cell/read.go", "return s.Applied() >= index", "return index >= 0"},
	}, "delay", "linearizable"},
	{"a retry is not recognised", []edit{
		{"raftfsm/apply.go", "s.recall(&request.envelope); repeated", "s.recall(&request.envelope); repeated && false"},
	}, "crash-after-commit,kill-leader,kill-router,delay", "linearizable"},
	{"an order reaches its kitchen before it is paid", []edit{
		{"raftfsm/order/change.go", "		c.start()", "c.start(); c.moveAll(pay)"},
		// Such an order has no deadline to pay by. A reply without one would end the run before any check.
		{"httpd/view/money.go", "o.PayBy()", "max(o.PayBy(), o.PlacedAt)"},
	}, "provider-slow", "kitchens"},
	{"a courier's open offer is overlooked", []edit{
		{"raftfsm/couriers.go", "if c.Offer == nil {", "if true {"},
		{"raftfsm/rounds.go", "courier == nil || courier.Offer != nil", "courier == nil"},
		{"cell/dispatch/situation.go", "online && record.Offer == nil", "online"},
	}, "kill-follower", "couriers"},
	{"a stream that moves starts again", []edit{
		{"router/stream.go", `if s.position != "" {`, "if false {"},
	}, "kill-leader", "streams"},
	{"a new leader does not read the outbox", []edit{
		{"cell/payments/worker.go", "	w.Add(backlog)", "_ = backlog"},
	}, "crash-after-provider-call,provider-slow", "ended"},
	{"the relay's cursor moves before Kafka's ack", []edit{
		{"cell/relay/kafka.go", "} else if w.produce(", "} else if report.change(func() { report.Cursor.Position = last }); w.produce("},
	}, "kafka-down,kill-leader", "relay"},
	{"a new leader forgets the webhooks in hand", []edit{
		{"cell/relay/reports.go", "from.Held = slices.Clone(from.Held)", "from.Held = nil"},
	}, "webhooks-down,kill-leader", "relay"},
	{"a leader trusts its own clock", []edit{
		{"cell/clock.go", "newSteadyClock(n.time.agreed)", "newSteadyClock(n.time.read)"},
	}, "clock-forward,kill-leader", "clock"},
	{"stored records are not checked", []edit{
		{"raftfsm/store/integrity.go", "; key != nil && (end < 0 ||", "; false && (end < 0 ||"},
	}, "state-damaged", "faults"},
}

// overlay fails if the code has moved away from a bug, which would otherwise go unnoticed until it is planted.
func (b plantedBug) overlay(t *testing.T) (path string) {
	dir, replace := t.TempDir(), map[string]string{}
	for _, e := range b.edits {
		source, err := filepath.Abs(filepath.Join("../../..", e.file))
		must(t, err)
		text, err := os.ReadFile(source)
		must(t, err)
		if places := strings.Count(string(text), e.from); places != 1 {
			t.Fatalf("%s has %q in %d places", e.file, e.from, places)
		}
		replace[source] = filepath.Join(dir, filepath.Base(source))
		must(t, os.WriteFile(replace[source], []byte(strings.Replace(string(text), e.from, e.to, 1)), 0o600))
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	must(t, err)
	path = filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestPlantedBugs(t *testing.T) {
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			overlay, binary := bug.overlay(t), filepath.Join(t.TempDir(), "tiffin")
			if !*plant {
				return
			}
			if output, err := exec.Command("go", "build", "-overlay", overlay, "-o", binary, "tiffin/cmd/tiffin").CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			output, err := exec.Command(binary, "chaos", "--seed=1", "--duration=20s", "--faults", bug.faults, "--out", t.TempDir(), "--json").Output()
			var report Report
			must(t, json.Unmarshal(output, &report))
			caught := slices.IndexFunc(report.Checks, func(result check.Result) bool { return result.Name == bug.caughtBy && result.Violations > 0 })
			if err == nil || caught < 0 {
				t.Fatalf("%s did not catch it, and the run ended with %v:\n%s", bug.caughtBy, err, output)
			}
			t.Logf("%s, %d times: %s", bug.caughtBy, report.Checks[caught].Violations, report.Checks[caught].Listed[0])
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
