package fsmtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// manyOrders is enough orders that they take several Ticks to catch up.
const manyOrders = 3*command.OrdersPerTick + 50

// busyCity returns a city with many orders that wait for a card or a kitchen, and a last one, L, that is on offer.
func busyCity(t *testing.T, path string, version int) *script {
	s := newScriptOfVersion(t, path, version)
	for i := range manyOrders {
		name := fmt.Sprint("o", i)
		s.runAll("place "+name+" cafe/chai", "wait 1ms")
		if i%2 == 1 {
			s.runAll("provider " + name)
		}
	}
	s.runAll("place L cafe/chai", "provider L", "accept L", "offer kiran:L-1")
	return s
}

// ordersTouched counts the orders that the last entry gave an event.
func (n *node) ordersTouched() int {
	touched := map[order.ID]bool{}
	for _, topic := range n.topics {
		if topic.Order != 0 {
			touched[topic.Order] = true
		}
	}
	return len(touched)
}

// windows is what readers are shown of every deadline.
func (s *script) windows() (lines []string) {
	for _, name := range s.names {
		child := s.state().Order(s.ids[name]).Child(1)
		lines = append(lines, fmt.Sprint(name, child.State, child.Alarms, child.Flags))
	}
	for o, seq := range s.state().Kitchen("blr.cafe") {
		lines = append(lines, fmt.Sprint("in the kitchen ", o.ID(), o.Child(seq).Alarms))
	}
	if offer := s.state().Courier("blr.kiran").Offer; offer != nil {
		lines = append(lines, fmt.Sprint("offer ", offer.ExpiresAt))
	}
	return lines
}

func (s *script) extensionsOf(name string) (count int) {
	for _, event := range s.state().History(s.state().Order(s.ids[name]), 0) {
		if event.Kind == order.EventDeadlineExtended {
			count++
		}
	}
	return count
}

// tickUntilIdle fails if a Tick does too much, and returns how many there were.
func (s *script) tickUntilIdle() (ticks int) {
	s.t.Helper()
	for {
		if due, _ := s.state().NextTick(); due == 0 || due > s.now {
			return ticks
		}
		s.runAll("tick")
		ticks++
		if s.state().Version() > state.Version1 && s.ordersTouched() > command.OrdersPerTick {
			s.t.Fatalf("a tick touched %d orders", s.ordersTouched())
		}
		if ticks > 100 {
			s.t.Fatal("the ticks never come to an end")
		}
	}
}

func TestAnOutageIsWorkedOffInBatches(t *testing.T) {
	s := busyCity(t, inMemory, state.LatestVersion)
	s.runAll("wait 1h", "lead")
	if touched := s.ordersTouched(); touched != 0 {
		t.Fatalf("the new leader's first entry touched %d orders", touched)
	}
	if ticks := s.tickUntilIdle(); ticks != 4 {
		t.Errorf("it took %d ticks", ticks)
	}
	for _, name := range s.names {
		if got := s.extensionsOf(name); got != 1 {
			t.Fatalf("%s was extended %d times", name, got)
		}
	}
	s.mustPassAudit()
}

func TestVersion1ExtendsEveryWindowAtOnce(t *testing.T) {
	s := busyCity(t, inMemory, state.Version1)
	s.runAll("wait 1h", "lead")
	if touched := s.ordersTouched(); touched != len(s.names) {
		t.Errorf("it touched %d orders of %d", touched, len(s.names))
	}
}

func (s *script) wantWindowsOf(other *script, after string) {
	s.t.Helper()
	got := s.windows()
	want := other.windows()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			s.t.Fatalf("after %q: got %s, want %s", after, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		s.t.Fatalf("after %q there are %d windows, want %d", after, len(got), len(want))
	}
}

const crash, restore = "crash", "restore"

// runOrInterrupt runs a line of a script, or crashes or restores the node.
func (s *script) runOrInterrupt(line string) {
	switch line {
	case crash:
		must(s.t, s.Flush())
		s.restart()
	case restore:
		must(s.t, s.Revive("second", s.now, true))
		s.restart()
	default:
		s.runAll(line)
	}
}

// Version 1 does it all in the leader's first entry, and so shows what must be seen at each step.
func TestNobodyCanTellThatAnOutageIsStillBeingWorkedOff(t *testing.T) {
	for name, lines := range map[string][]string{
		"commands come first": {"wait 1h", "lead", "accept o799", "answer kiran yes", "provider o798", "place N cafe/chai", "tick"},
		"an offer runs out":   {"wait 1h", "lead", "wait 29s", "tick", "wait 1s", "tick"},
		"a second outage":     {"wait 1h", "lead", "tick", "place N cafe/chai", "wait 20s", "lead", "tick", "wait 3h", "lead"},
		"a restart":           {"wait 1h", "lead", "tick", crash, "lead", "tick", crash, "wait 1m", "lead"},
		"a restore":           {"wait 1h", "lead", "tick", restore, "wait 2h", "lead", "tick", "accept o799", "wait 1m", "lead"},
		"a closed window":     {"wait 299500ms", "rules {}", "wait 1h", "lead"},
	} {
		t.Run(name, func(t *testing.T) {
			atOnce := busyCity(t, onDisk(t), state.Version1)
			batched := busyCity(t, onDisk(t), state.LatestVersion)
			onBoth := func(what string, do func(*script)) {
				do(atOnce)
				do(batched)
				batched.wantWindowsOf(atOnce, what)
			}
			for _, line := range lines {
				onBoth(line, func(s *script) { s.runOrInterrupt(line) })
			}
			onBoth("the work-off", func(s *script) { s.tickUntilIdle() })
			for _, name := range batched.names {
				if got, want := batched.extensionsOf(name), atOnce.extensionsOf(name); got != want {
					t.Fatalf("%s was extended %d times, want %d", name, got, want)
				}
			}
			onBoth("the last moments", func(s *script) {
				s.runAll("wait 299500ms")
				s.tickUntilIdle()
			})
			batched.mustPassAudit()
		})
	}
}

func TestADeadlineFiresOnTimeDuringTheWorkOff(t *testing.T) {
	s := busyCity(t, inMemory, state.LatestVersion)
	s.runAll("wait 1h", "lead", `rules {"acceptWindowSeconds":1}`, "place N cafe/water", "wait 1s", "tick")
	if got := s.state().Order(s.ids["N"]).Child(1).State; got != order.Rejected || !s.state().IsCatchingUp() {
		t.Errorf("the child is %s, and catching up is %t", got, s.state().IsCatchingUp())
	}
}

func TestARestoreIsWorkedOffInBatchesAndMovesNoMoneyUnasked(t *testing.T) {
	s := busyCity(t, inMemory, state.LatestVersion)
	must(t, s.Revive("second", s.now, true))
	s.runAll("wait 1s", "lead")
	if touched := s.ordersTouched(); touched != 0 || !s.state().AwaitsRevival(s.ids["o1"]) {
		t.Fatalf("the new leader's first entry touched %d orders", touched)
	}
	s.mustSubmit(&command.ResumePayments{})
	s.runAll("accept o799", "cancel o797")
	s.tickUntilIdle()
	for i := 1; i < manyOrders; i += 2 {
		o := s.state().Order(s.ids[fmt.Sprint("o", i)])
		if call := o.Payments[0].Call; call == nil || call.Kind != order.LookUp || !o.Flagged("restored") {
			t.Fatalf("o%d has the call %+v and the flags %v", i, call, o.Child(1).Flags)
		}
	}
	s.mustPassAudit()
}

func TestAQuietCityRecordsNoOutage(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("wait 1h", "lead", "wait 1h", "lead")
	must(t, s.Dump(func(raftfsm.Contents) error { return nil }, func(key string, _ []byte) error {
		if strings.Contains(key, "interruption") {
			t.Errorf("it has the record %q", key)
		}
		return nil
	}))
}

func TestWorkersReadLargeIndexesAPageAtATime(t *testing.T) {
	const orders = state.OrdersPerPage + 10
	s := newScript(t, inMemory)
	for i := range orders {
		name := fmt.Sprint("o", i)
		s.runAll("place "+name+" cafe/chai", "provider "+name, "accept "+name)
	}
	first, next := s.state().CallsFrom(0)
	rest, end := s.state().CallsFrom(next)
	if len(first) != state.OrdersPerPage || len(rest) != 10 || end != 0 {
		t.Errorf("the outbox has pages of %d and %d, and goes on at %d", len(first), len(rest), end)
	}
	var pages []int
	view := func(read func(*state.View)) {
		pages = append(pages, 0)
		s.View(read)
	}
	state.EachWaiting(view, func(*state.View, *order.Order, int) bool {
		pages[len(pages)-1]++
		return true
	})
	if !slices.Equal(pages, []int{state.OrdersPerPage, 10}) {
		t.Errorf("the waiting children come in pages of %v", pages)
	}
}

func TestArchivingTrustsNoSurveyFromBeforeARewind(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/chai")
	s.deliver("A")
	hook := state.ConsumerID{Name: "books"}
	endpoint := state.Endpoint{URL: "https://books.example", Key: make([]byte, 32)}
	s.mustSubmit(&command.PutWebhook{ID: hook, Endpoint: endpoint})
	removal := archive(s, words{args: []string{"A"}})
	s.mustSubmit(&command.Rewind{ID: hook})
	if got := *s.submit(removal).Outcome.Batch; got != (command.Batch{Left: 1}) {
		t.Errorf("got %+v", got)
	}
}
