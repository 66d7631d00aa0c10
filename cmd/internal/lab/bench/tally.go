package bench

import (
	"slices"
	"sync"
	"time"
)

// tally collects how long requests took. A wrong reply is counted, but adds nothing to the speed.
type tally struct {
	mu         sync.Mutex
	took       []time.Duration
	wrong      int
	firstWrong error
}

func (t *tally) record(took time.Duration, wrong error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wrong == nil {
		t.took = append(t.took, took)
		return
	}
	t.wrong++
	if t.firstWrong == nil {
		t.firstWrong = wrong
	}
}

func (t *tally) result(over time.Duration) *Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := &Result{Correct: len(t.took), Wrong: t.wrong}
	if t.firstWrong != nil {
		result.FirstWrong = t.firstWrong.Error()
	}
	slices.Sort(t.took)
	if len(t.took) > 0 {
		at := func(share float64) float64 { return t.took[int(share*float64(len(t.took)-1))].Seconds() * 1000 }
		result.Speed = Speed{PerSecond: float64(len(t.took)) / over.Seconds(), P50: at(0.5), P99: at(0.99)}
		result.Slowest = at(1)
	}
	return result
}
