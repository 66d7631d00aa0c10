package planner

import "testing"

func TestCashGoesOnlyToACourierWhoMayCarryIt(t *testing.T) {
	type jobs = []Job
	type couriers = []Courier
	inCash := func(j *Job) { j.Cash, j.CashLimit = 400, 1000 }
	owing := func(cash int64) func(*Courier) { return func(c *Courier) { c.Cash = cash } }
	holding := func(c *Courier) { c.Held, c.FreeIn = jobs{readyIn(0, 9, inCash)}, -60 }
	crowd := couriers{free("far", -5)}
	for i := range 3 * poolSize {
		crowd = append(crowd, free(string(rune('A'+i)), -1, owing(601)))
	}
	for name, test := range map[string]struct {
		jobs     jobs
		couriers couriers
		want     string
	}{
		"up to the limit":        {jobs{readyIn(0, 1, inCash)}, couriers{free("near", -1, owing(600)), free("far", -2)}, "near: 1"},
		"past it, somebody else": {jobs{readyIn(0, 1, inCash)}, couriers{free("near", -1, owing(601)), free("far", -2)}, "far: 1"},
		"or nobody":              {jobs{readyIn(0, 1, inCash)}, couriers{free("near", -1, owing(601))}, ""},
		"beyond a crowd":         {jobs{readyIn(0, 1, inCash)}, crowd, "far: 1"},
		"a card order":           {jobs{readyIn(0, 1)}, couriers{free("near", -1, owing(5000))}, "near: 1"},
		"jobs in hand count":     {jobs{readyIn(0, 1, inCash)}, couriers{free("held", 0, holding, owing(201))}, ""},
		"and may be added to":    {jobs{readyIn(0, 1, inCash, doorAt(4))}, couriers{free("held", 0, holding, owing(200))}, "held: 9 1"},
		"a card order joins them": {
			jobs{readyIn(0, 1, doorAt(4))}, couriers{free("held", 0, holding, owing(5000))}, "held: 9 1",
		},
	} {
		plan := Make(&Situation{Rules: usual, Jobs: test.jobs, Couriers: test.couriers})
		if got := describeOffers(plan); got != test.want {
			t.Errorf("%s: offers %q, want %q", name, got, test.want)
		}
	}
}
