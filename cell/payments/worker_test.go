package payments

import (
	"testing"
	"time"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

const held = `{"id":"pi_1","status":"requires_capture","amount":200}`

func TestABacklogIsWorkedOffAtTheRateLimit(t *testing.T) {
	const orders = 600
	for callsPerSecond, mostOpen := range map[int]int{5: 25, 1000: maxOpenCalls, 0: maxOpenCalls} {
		onFakeTime(t, func(c *city) {
			for range orders {
				c.place()
			}
			p := &provider{takes: 2 * time.Second, reply: held}
			if frozen := c.work(p, callsPerSecond, 125*time.Second); frozen > 0 || p.requests != orders || p.mostOpen > mostOpen {
				t.Errorf("at %d a second, %d calls are left after %d requests, %d at once", callsPerSecond, frozen, p.requests, p.mostOpen)
			}
		})
	}
}

func TestAnAnswerThatComesAtTheLastMomentIsRecorded(t *testing.T) {
	onFakeTime(t, func(c *city) {
		c.place()
		c.commitTakes = 2 * time.Second
		p := &provider{takes: callTimeout - time.Second, reply: held}
		if frozen := c.work(p, 0, 2*callTimeout); frozen > 0 || p.requests != 1 {
			t.Errorf("%d calls are left after %d requests", frozen, p.requests)
		}
	})
}

func TestAnAuthorisationIsGivenUpAnHourAfterItsOrderEnds(t *testing.T) {
	onFakeTime(t, func(c *city) {
		c.apply(&command.PatchRules{Patch: []byte(`{"paymentWindowSeconds":3600}`)})
		id := c.place()
		inconclusive := &provider{reply: `{"data":[]}`}
		c.work(inconclusive, 0, 59*time.Minute)
		c.apply(&command.Act{ID: order.ChildID{Order: id}, Action: order.Cancel})
		if c.work(inconclusive, 0, 59*time.Minute) == 0 {
			t.Error("it was given up while the search might be behind")
		}
		if c.work(inconclusive, 0, 5*time.Minute) > 0 {
			t.Error("it was not given up")
		}
	})
}
