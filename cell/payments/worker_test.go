package payments

import (
	"testing"
	"time"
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
