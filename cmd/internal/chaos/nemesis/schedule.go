package nemesis

import (
	"math/rand/v2"
	"slices"
)

// schedule deals faults from a shuffled deck, so that a short run meets as many kinds as it can.
type schedule struct {
	random       *rand.Rand
	chosen, deck []kind
	alone        bool
}

func newSchedule(seed uint64, names []string, alone bool) *schedule {
	chosen := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return len(names) > 0 && !slices.Contains(names, k.name) })
	return &schedule{random: rand.New(rand.NewPCG(seed, 0)), chosen: chosen, alone: alone}
}

// next returns an episode's faults in the order of Groups, and the source of its other choices.
func (s *schedule) next() ([]kind, *rand.Rand) {
	if len(s.deck) == 0 {
		s.deck = s.shuffled()
	}
	together := []kind{s.deck[0]}
	s.deck = s.deck[1:]
	for wanted := s.random.IntN(3); wanted > 0 && !s.alone; wanted-- {
		fits := func(k kind) bool {
			return !slices.ContainsFunc(together, func(other kind) bool { return !k.goesWith(other) })
		}
		spare := s.shuffled()
		if i := slices.IndexFunc(s.deck, fits); i >= 0 {
			together, s.deck = append(together, s.deck[i]), slices.Delete(s.deck, i, i+1)
		} else if i := slices.IndexFunc(spare, fits); i >= 0 {
			together = append(together, spare[i])
		}
	}
	slices.SortFunc(together, func(a, b kind) int { return slices.Index(Groups, a.group) - slices.Index(Groups, b.group) })
	return together, rand.New(rand.NewPCG(s.random.Uint64(), 0))
}

func (s *schedule) shuffled() []kind {
	deck := slices.Clone(s.chosen)
	s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}
