package positions

import (
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/raftfsm/command"
)

func TestAKnownCourierIsOnlineForAWhileAfterAReport(t *testing.T) {
	city := citytest.New(t)
	city.Do(&command.PutCourier{ID: "pune.ravi", Name: "Ravi"})
	tracker := NewTracker(city.Now)
	reporter := NewReporter(city, city.Replica, tracker)

	if reporter.TryReport("pune.nobody", citytest.NearBy) {
		t.Error("an unknown courier's report was taken")
	}
	citytest.Must(t, reporter.Report(t.Context(), "pune.ravi", citytest.NearBy))
	if nearest := tracker.Nearest(citytest.AtKitchen, 5); len(nearest) != 1 {
		t.Errorf("the nearest couriers are %+v", nearest)
	}
	if _, online := tracker.Find("pune.ravi", citytest.Noon.Plus(31)); online {
		t.Error("the courier is online after 31 silent seconds")
	}
}
