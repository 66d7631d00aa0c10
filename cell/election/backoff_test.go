package election

import (
	"testing"
	"time"
)

// An overloaded leader is heard in bursts. Each silence that outlasts the wait is an election.
func TestTheWaitForALeaderGrowsWhileItIsOverloadedAndShrinksAfterwards(t *testing.T) {
	const timeout = 250 * time.Millisecond
	meter := silenceMeter{backoff: &backoff{electionTimeout: timeout}}
	elections := func(silence time.Duration, times int) (count int) {
		for range times {
			timedOut := false
			for range silence / meter.tick() {
				timedOut = meter.recordTick(false)
			}
			if timedOut {
				count++
			}
			meter.recordTick(true)
		}
		return count
	}
	if count := elections(timeout, 100); count != 0 || meter.limit() != 2*timeout {
		t.Errorf("short silences caused %d elections, and a wait of %s", count, meter.limit())
	}
	if count := elections(1500*time.Millisecond, 100); count != 2 {
		t.Errorf("100 silences of 1.5 s caused %d elections, want 2", count)
	}
	if count := elections(time.Minute, 3); count != 3 || meter.limit() != 4*time.Second {
		t.Errorf("3 dead leaders caused %d elections, and a wait of %s", count, meter.limit())
	}
	elections(0, int(15*time.Second/meter.tick()))
	if meter.limit() != 2*timeout {
		t.Errorf("after 15 calm seconds the wait is %s", meter.limit())
	}
}
