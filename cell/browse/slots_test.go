package browse

import (
	"testing"
	"time"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

func modelIn(t *testing.T, zone string) *Model {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return New(nil, location)
}

func TestEveryMomentOfAYearIsInExactlyOneSlot(t *testing.T) {
	newYear := logtime.Of(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
	// These change their clocks at 02:00, at midnight, by half an hour, and never.
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Asia/Kolkata"} {
		m := modelIn(t, zone)
		for _, minutes := range []int64{45, 60, 90, 120, 480, 1440} {
			cityRules := &rules.Rules{SlotSeconds: 60 * minutes}
			for _, at := m.SlotOf(newYear, cityRules); at < newYear.Plus(365*24*3600); {
				_, end := m.SlotOf(at, cityRules)
				for _, moment := range []logtime.Time{at, (at + end) / 2, end - 1} {
					if gotStart, gotEnd := m.SlotOf(moment, cityRules); gotStart != at || gotEnd != end || end <= at {
						t.Fatalf("in %s, %s is in the slot from %s to %s, and in that from %s to %s", zone, moment, at, end, gotStart, gotEnd)
					}
				}
				at = end
			}
		}
	}
}

func TestASlotOfADayIsTheCitysOwnDay(t *testing.T) {
	m := modelIn(t, "Europe/Berlin")
	for noon, hours := range map[string]int64{"2030-03-31T12:00:00+02:00": 23, "2030-10-27T12:00:00+01:00": 25} {
		at, _ := time.Parse(time.RFC3339, noon)
		start, end := m.SlotOf(logtime.Of(at), &rules.Rules{SlotSeconds: 24 * 3600})
		if start.Clock().In(m.timeZone).Hour() != 0 || end != start.Plus(hours*3600) {
			t.Errorf("the slot of %s is from %s to %s", noon, start, end)
		}
	}
}
