package fsmtest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tiffin/raftfsm"
)

func (s *script) cook(name string, seconds int) {
	s.runAll("place "+name+" cafe/water", "accept "+name, fmt.Sprint("wait ", seconds, "s"), "ready "+name)
}

func TestAKitchensPaceIsLearntFromItsOwnHistory(t *testing.T) {
	s := newScript(t, onDisk(t))
	wantPace := func(id string, seconds, spread int64) {
		t.Helper()
		if got := s.state().Pace(s.state().Restaurant(id)); got.Seconds != seconds || got.Spread != spread {
			t.Errorf("%s: got %+v, want %d ± %d", id, got, seconds, spread)
		}
	}
	s.cook("A", 200)
	wantPace("blr.cafe", 400, 320)
	s.cook("B", 100)
	wantPace("blr.cafe", 300, 317)
	wantPace("blr.dosa", 600, 300)

	s.runAll("place C cafe/water", "accept C", "offer kiran:C-1", "answer kiran yes", "wait 9m", "collect C")
	must(t, s.Flush())
	s.restart()
	wantPace("blr.cafe", 300, 317)

	s.cook("Forgotten", 3600)
	wantPace("blr.cafe", 300+(4*317+300)/4, 495)

	changed := putRestaurant("blr.cafe", 0)
	changed.Profile.PrepSeconds = 60
	must(t, s.submit(raftfsm.Request{Actor: operator, Command: changed}).Err)
	wantPace("blr.cafe", 60, 30)
}

// In this city every ride takes far longer than its rules say, which no first range knows.
func TestTheRangeComesToHoldMostArrivals(t *testing.T) {
	s := newScript(t, inMemory)
	random := rand.New(rand.NewPCG(*seed, 0))
	insidePercent := func(from, count int) (inside int) {
		for i := range count {
			name := fmt.Sprint("o", from+i)
			cooking := 300 + random.IntN(600)
			riding := 1200 + random.IntN(600)
			promised := s.run("place "+name+" cafe/water").Outcome.Placed.Arrival(1, s.state().Rules(), s.now)
			s.runAll("accept "+name, fmt.Sprint("wait ", cooking, "s"), "ready "+name, "offer kiran:"+name+"-1", "answer kiran yes",
				"collect "+name, fmt.Sprint("wait ", riding, "s"), "deliver "+name)
			if took := cooking + riding; 60*promised.Earliest <= took && took <= 60*promised.Latest {
				inside++
			}
		}
		return 100 * inside / count
	}
	if first, later := insidePercent(0, 60), insidePercent(60, 700); first > 30 || later < 75 || later > 90 {
		t.Errorf("%d%% were inside at first, and %d%% later", first, later)
	}
}
