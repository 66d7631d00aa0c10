package nemesis

import (
	"math/rand/v2"
	"slices"
)

// schedule picks faults in a shuffled order, using each once before it shuffles again, so that a short run meets as
// many kinds as it can.
type schedule struct {
	random    *rand.Rand
	chosen    []kind
	remaining []kind // those of chosen that this round has not used yet
	alone     bool
}

func newSchedule(seed uint64, names []string, alone bool) *schedule {
	chosen := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return !slices.Contains(names, k.name) })
	return &schedule{random: rand.New(rand.NewPCG(seed, 0)), chosen: chosen, alone: alone}
}

// next returns an episode's faults in the order of Groups, and the source of its other choices.
func (s *schedule) next() ([]kind, *rand.Rand) {
	if len(s.chosen) == 0 {
		return nil, s.random
	}
	if len(s.remaining) == 0 {
		s.remaining = s.shuffled()
	}
	together := []kind{s.remaining[0]}
	s.remaining = s.remaining[1:]
	for wanted := s.random.IntN(3); wanted > 0 && !s.alone; wanted-- {
		fits := func(k kind) bool {
			return !slices.ContainsFunc(together, func(other kind) bool { return !k.canCombineWith(other) })
		}
		spare := s.shuffled()
		if i := slices.IndexFunc(s.remaining, fits); i >= 0 {
			together = append(together, s.remaining[i])
			s.remaining = slices.Delete(s.remaining, i, i+1)
		} else if i := slices.IndexFunc(spare, fits); i >= 0 {
			together = append(together, spare[i])
		}
	}
	slices.SortFunc(together, func(a, b kind) int {
		return slices.Index(Groups, a.group) - slices.Index(Groups, b.group)
	})
	return together, rand.New(rand.NewPCG(s.random.Uint64(), 0))
}

func (s *schedule) shuffled() []kind {
	remaining := slices.Clone(s.chosen)
	s.random.Shuffle(len(remaining), func(i, j int) { remaining[i], remaining[j] = remaining[j], remaining[i] })
	return remaining
}
