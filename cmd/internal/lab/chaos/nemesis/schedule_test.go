package nemesis

import (
	"fmt"
	"slices"
	"testing"
)

func scheduleEpisodes(seed uint64, names []string, alone bool, episodes int) (scheduled [][]string) {
	s := newSchedule(seed, names, alone)
	for range episodes {
		together, random := s.next()
		episode := []string{fmt.Sprint(random.Uint64())}
		for _, k := range together {
			episode = append(episode, k.name)
		}
		scheduled = append(scheduled, episode)
	}
	return scheduled
}

func TestASeedSchedulesEveryFaultAloneAndCombined(t *testing.T) {
	for seed := range uint64(20) {
		scheduled := scheduleEpisodes(seed, episodeNames(), false, len(kinds))
		again := scheduleEpisodes(seed, episodeNames(), false, len(kinds))
		otherSeed := scheduleEpisodes(seed+1, episodeNames(), false, 1)
		if !slices.EqualFunc(scheduled, again, slices.Equal) || slices.Equal(scheduled[0], otherSeed[0]) {
			t.Errorf("seed %d does not decide the schedule", seed)
		}
		for _, name := range episodeNames() {
			if !slices.Contains(slices.Concat(scheduled...), name) {
				t.Errorf("seed %d never schedules %s", seed, name)
			}
		}
		combined := func(episode []string) bool { return len(episode) > 2 }
		alone := func(episode []string) bool { return !combined(episode) }
		if !slices.ContainsFunc(scheduled, combined) || !slices.ContainsFunc(scheduled, alone) {
			t.Errorf("seed %d schedules %v", seed, scheduled)
		}
	}
}

func TestOnlyTheChosenFaultsAreScheduled(t *testing.T) {
	for _, episode := range scheduleEpisodes(1, []string{KillLeader, "delay"}, true, 20) {
		if len(episode) != 2 || episode[1] != KillLeader && episode[1] != "delay" {
			t.Errorf("got %v", episode)
		}
	}
}
