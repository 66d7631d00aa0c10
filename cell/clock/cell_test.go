package clock

import (
	"testing"
	"time"
)

func TestTheCellsTimeIsTheMedianAndOfTwoTheEarlier(t *testing.T) {
	for name, test := range map[string]struct {
		members int
		own     time.Duration
		peers   []time.Duration
		want    time.Duration
	}{
		"alone":                  {1, 7, nil, 7},
		"ahead of one":           {3, 900, []time.Duration{5}, 5},
		"one is ahead":           {3, 5, []time.Duration{900}, 5},
		"behind two":             {3, -900, []time.Duration{5, 6}, 5},
		"two of five, ahead":     {5, 900, []time.Duration{5, 900, 6, 7}, 7},
		"two ahead, two unheard": {5, 900, []time.Duration{900, 5}, 5},
	} {
		machine := &machineClocks{wall: test.own}
		cell := NewCell(machine.read)
		cell.SetVoters([]string{"self", "a", "b", "c", "d"}[:test.members], "self")
		cell.record("one without a vote", 900)
		for i, wall := range test.peers {
			cell.record(string(rune('a'+i)), wall)
		}
		machine.pass(100)
		if got, _ := cell.Median(); got != test.want+100 || cell.Skew() != test.own-test.want {
			t.Errorf("%s: it is %d, with a skew of %d", name, got, cell.Skew())
		}
	}
}
