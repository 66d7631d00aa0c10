package account

import (
	"testing"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

func TestWhoBearsAFailedDelivery(t *testing.T) {
	inVersion1 := func(s *scenario) { s.log.Upgrade = history.Upgrade{OldUntil: history.Never, NewFrom: history.Never} }
	newLeader := func(s *scenario) { s.log.Leaderships[0].End = s.lastCall(history.Position).End }
	outage := func(s *scenario) { s.event("DEADLINE_EXTENDED", first, system, "") }
	for name, test := range map[string]struct {
		script, cause string
		flagged       bool // by the city, which counts only where the calls leave a doubt
		change        func(*scenario)
		want          Ending
	}{
		"they waited":                          {script: "knock linger", flagged: true, want: ByCustomer},
		"they did not wait long enough":        {script: "knock", want: Lost},
		"the customer was never told":          {script: "arrive linger", want: Lost},
		"they left, and came back":             {script: "knock COURIER_LEFT_DOOR linger arrive", want: Lost},
		"the food was refused":                 {script: "knock", cause: history.Refused, flagged: true, want: ByCustomer},
		"a refusal is reported from afar":      {script: "knock ride-off", cause: history.Refused, want: Lost},
		"an accident":                          {script: "knock linger", cause: history.Accident, want: Lost},
		"version 1 takes their word":           {script: "ride-off", change: inVersion1, want: ByCustomer},
		"a new leader may lack the position":   {script: "knock linger", change: newLeader, flagged: true, want: Lost},
		"a new leader may have the position":   {script: "knock linger", change: newLeader, want: ByCustomer},
		"an outage may have added to the wait": {script: "knock linger", change: outage, flagged: true, want: Lost},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneThali().play(first, toTheDoor+test.script+" not-home")
			s.lastCall("undeliverable").Cause = test.cause
			if test.flagged {
				s.facts.Events = append(s.facts.Events, Event{Name: "FLAGGED", ChildID: first, Actor: system, Flag: "short_wait"})
			}
			if test.change != nil {
				test.change(s)
			}
			if got := s.validOrder(t).Children[0].Ending; got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// knock has the courier report from the door, and the city start a wait of five seconds.
func (s *scenario) knock(childID string) {
	s.record(history.Call{Actor: courier, Kind: history.Position})
	s.event("COURIER_AT_DOOR", childID, system, "")
	started := &s.facts.Events[len(s.facts.Events)-1]
	started.WaitUntil = started.At.Add(5 * time.Second)
}
