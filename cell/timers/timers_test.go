package timers

import (
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/raftfsm/state"
)

func TestSettleTicksOnlyUntilTheLogHasReachedTheClock(t *testing.T) {
	city := citytest.New(t)
	timers := New(city, city.Replica, citytest.Log)
	var before uint64
	city.Replica.View(func(s *state.View) { before = s.Applied() })

	later := citytest.Noon.Plus(60)
	city.AdvanceTo(later)
	for range 2 {
		citytest.Must(t, timers.Settle(t.Context()))
	}
	city.Replica.View(func(s *state.View) {
		if ticks := s.Applied() - before; ticks != 1 || s.Now() != later {
			t.Errorf("after %d ticks the log is at %s, want one tick and %s", ticks, s.Now(), later)
		}
	})
}
