package bench

import (
	"slices"
	"sync"
	"time"
)

// tally gathers what requests took. A wrong reply counts for no speed.
type tally struct {
	mu         sync.Mutex
	took       []time.Duration
	wrong      int
	firstWrong error
}

func (t *tally) note(took time.Duration, wrong error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wrong == nil {
		t.took = append(t.took, took)
	} else if t.wrong++; t.firstWrong == nil {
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
	if slices.Sort(t.took); len(t.took) > 0 {
		at := func(share float64) float64 { return t.took[int(share*float64(len(t.took)-1))].Seconds() * 1000 }
		result.Speed, result.Slowest = Speed{PerSecond: float64(len(t.took)) / over.Seconds(), P50: at(0.5), P99: at(0.99)}, at(1)
	}
	return result
}
