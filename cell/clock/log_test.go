package clock

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"tiffin/raftfsm/logtime"
)

var noon = logtime.Of(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC))

// machineClocks is a machine whose wall clock can be set.
type machineClocks struct{ wall, monotonic time.Duration }

func newMachine() (*machineClocks, Log) {
	m := &machineClocks{wall: time.Duration(noon) * time.Millisecond}
	return m, NewSteady(m.read)
}

func (m *machineClocks) read() (wall, monotonic time.Duration) { return m.wall, m.monotonic }

func (m *machineClocks) pass(d time.Duration) {
	m.wall += d
	m.monotonic += d
}

func TestSteadyClockLeansTowardsTheWallClock(t *testing.T) {
	for name, test := range map[string]struct {
		leap        time.Duration
		wantSeconds int64 // after 100 have passed
	}{
		"no leap":             {0, 100},
		"a year forward":      {365 * 24 * time.Hour, 110},
		"a year back":         {-365 * 24 * time.Hour, 90},
		"a small one forward": {3 * time.Second, 103},
		"a small one back":    {-3 * time.Second, 97},
	} {
		machine, steady := newMachine()
		machine.wall += test.leap
		if steady.Now() != noon {
			t.Errorf("%s: the leap itself moved the clock to %s", name, steady.Now())
		}
		for range 100 {
			machine.pass(time.Second)
			steady.Now()
		}
		if now, want := steady.Now(), noon.Plus(test.wantSeconds); now != want {
			t.Errorf("%s: it is %s, want %s", name, now, want)
		}
	}
}

func TestSteadyClockAdvancesOnlyForward(t *testing.T) {
	machine, steady := newMachine()
	steady.AdvanceTo(noon.Plus(60))
	steady.AdvanceTo(noon)
	machine.pass(10 * time.Second)
	if now, want := steady.Now(), noon.Plus(69); now != want {
		t.Errorf("it is %s, want %s", now, want)
	}
}

func TestSteadyClockKeepsPaceWhateverTheWallClockDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine, steady := newMachine()
		for range 50 {
			before := steady.Now()
			seconds := rapid.Int64Range(0, 100).Draw(t, "seconds")
			machine.pass(time.Duration(seconds) * time.Second)
			machine.wall += time.Duration(rapid.Int64Range(-1e15, 1e15).Draw(t, "leap"))
			if moved := steady.Now() - before; moved < logtime.Time(seconds*900) || moved > logtime.Time(seconds*1100) {
				t.Fatalf("in %d s it moved by %d ms", seconds, moved)
			}
		}
	})
}
