package diskhealth

import (
	"log/slog"
	"testing"
	"time"

	"tiffin/cell/disk"
)

type fakePort struct{ suspended bool }

func (p *fakePort) Suspend()          { p.suspended = true }
func (p *fakePort) Resume()           { p.suspended = false }
func (p *fakePort) IsSuspended() bool { return p.suspended }

func TestAStuckLogSuspendsTheNodeAndALastingStallStopsIt(t *testing.T) {
	port := new(fakePort)
	var failure error
	w := &Watchdog{
		Timeout:   time.Second,
		LogWrites: new(disk.Activity),
		Applies:   new(disk.Activity),
		Flushes:   new(disk.Activity),
		Port:      port,
		Log:       slog.New(slog.DiscardHandler),
		Fail:      func(cause error) { failure = cause },
	}
	w.LogWrites.Begin()
	w.check(w.Timeout)
	if !port.suspended {
		t.Error("a stuck write left the node in its cell")
	}

	w.LogWrites.End()
	w.Flushes.Begin()
	for range giveUpFactor - 1 {
		w.check(w.Timeout)
	}
	if port.suspended || failure != nil {
		t.Errorf("with only a flush stuck, suspended is %t and the failure is %v", port.suspended, failure)
	}
	w.check(w.Timeout)
	if failure == nil {
		t.Error("the node did not give its disk up")
	}
}
