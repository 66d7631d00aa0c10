package nemesis

import (
	"fmt"
	"slices"
	"testing"
)

func deal(seed uint64, names []string, alone bool, episodes int) (dealt [][]string) {
	s := newSchedule(seed, names, alone)
	for range episodes {
		together, random := s.next()
		episode := []string{fmt.Sprint(random.Uint64())}
		for _, k := range together {
			episode = append(episode, k.name)
		}
		dealt = append(dealt, episode)
	}
	return dealt
}

func TestASeedDealsEveryFaultAloneAndCombined(t *testing.T) {
	for seed := range uint64(20) {
		dealt := deal(seed, nil, false, len(kinds))
		if !slices.EqualFunc(dealt, deal(seed, nil, false, len(kinds)), slices.Equal) || slices.Equal(dealt[0], deal(seed+1, nil, false, 1)[0]) {
			t.Errorf("seed %d does not decide the deal", seed)
		}
		for _, name := range Names() {
			if !slices.Contains(slices.Concat(dealt...), name) {
				t.Errorf("seed %d never deals %s", seed, name)
			}
		}
		combined := func(episode []string) bool { return len(episode) > 2 }
		if !slices.ContainsFunc(dealt, combined) || !slices.ContainsFunc(dealt, func(episode []string) bool { return !combined(episode) }) {
			t.Errorf("seed %d deals %v", seed, dealt)
		}
	}
}

func TestOnlyTheChosenFaultsAreDealt(t *testing.T) {
	for _, episode := range deal(1, []string{KillLeader, "delay"}, true, 20) {
		if len(episode) != 2 || episode[1] != KillLeader && episode[1] != "delay" {
			t.Errorf("got %v", episode)
		}
	}
}
