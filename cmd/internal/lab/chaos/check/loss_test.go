package check

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

// lossOfMenus has a menu acknowledged each second, from 0 to 4. The cell is lost at 4.5, and the restore lacks some versions.
func lossOfMenus(missing ...int) *Loss {
	second := history.Moment(time.Second)
	loss := &Loss{At: 4*second + second/2, StartedAgain: 6 * second}
	loss.Evidence = Evidence{Log: &history.Log{}, Final: &workload.Final{Prices: map[int]int64{}}}
	for version := range 5 {
		acknowledged := history.Moment(version) * second
		call := history.Call{Kind: history.Publish, Outcome: history.Done, Version: version, Amount: 7, Start: acknowledged, End: acknowledged}
		loss.Evidence.Log.Calls = append(loss.Evidence.Log.Calls, call)
		if !slices.Contains(missing, version) {
			loss.Evidence.Final.Prices[version] = call.Amount
		}
	}
	return loss
}

func TestARestoreMayLackOnlyItsLastTwoSeconds(t *testing.T) {
	for _, test := range []struct {
		missing   []int
		oldest    float64
		violation string
	}{
		{nil, 0, ""},
		{[]int{3, 4}, 1.5, ""},
		{[]int{2, 3, 4}, 2.5, "2.5s before the loss"},
		{[]int{3}, 1.5, "though a later write is there"},
	} {
		var result Result
		damage := lossOfMenus(test.missing...).lacksOnlyTheEnd(&result)
		found := strings.Join(result.Listed, "\n")
		want := Damage{Writes: 5, LostWrites: len(test.missing), OldestSeconds: test.oldest}
		if damage != want || (found == "") != (test.violation == "") || !strings.Contains(found, test.violation) {
			t.Errorf("without %v, it finds %+v and %q", test.missing, damage, found)
		}
	}
}

func TestFoodThatWasCollectedBeforeALossIsNotCookedAfterIt(t *testing.T) {
	for paidAt, violations := range map[logtime.Time]int{99: 0, 100: 1} {
		loss := lossOfMenus()
		loss.RestoredAt = 100
		loss.Evidence.Log.Calls = []history.Call{{Kind: "collect", Outcome: history.Done, Subject: "7-1"}}
		loss.Evidence.Final.Orders = []workload.FinalOrder{{Events: []api.AuditEvent{{Event: "PAID", ChildID: new("7-1"), At: paidAt}}}}
		var result Result
		loss.cooksNothingTwice(&result)
		if len(result.Listed) != violations {
			t.Errorf("if it was paid at %d, it finds %q", paidAt, result.Listed)
		}
	}
}
