package account

import (
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// arrival is what the calls show of whether a child's courier had reached its restaurant.
// An order's history has no event for that, so it is worked out from the positions that the courier reported.
type arrival int

const (
	notArrived arrival = iota
	maybeArrived
	arrived
)

const (
	// A report that got no reply may still be held up somewhere for this long.
	longestDelay = history.Moment(30 * time.Second)
	// A report is sure to have counted if it took less than this, and the cell had one leader for as long before
	// and after.
	stableMargin = history.Moment(time.Second)
)

// arrivalBy tells whether the courier reported a position between taking the child and its end.
func (r *replay) arrivalBy(child *Child, ended span) arrival {
	if child.CourierID == "" {
		return notArrived
	}
	if r.isTrusted("courier:" + child.CourierID) {
		return maybeArrived
	}
	found := notArrived
	for _, report := range r.calls.positions[child.CourierID] {
		if report.Afar || latestEffect(report) < child.assigned.earliest || report.Start > ended.latest {
			continue
		}
		if report.Start > child.assigned.latest && report.End < ended.earliest && r.calls.surelyCounted(report) {
			return arrived
		}
		found = maybeArrived
	}
	return found
}

func latestEffect(report *history.Call) history.Moment {
	if report.Outcome != history.Done {
		return report.End + longestDelay
	}
	return report.End
}

// surelyCounted tells whether a position report must have been logged as an arrival. A leader that is losing its
// leadership can acknowledge a position without logging it, so one leader must have held throughout.
func (r *callIndex) surelyCounted(report *history.Call) bool {
	return report.Outcome == history.Done && report.End-report.Start < stableMargin && r.hadOneLeader(report.Start, report.End)
}

// hadOneLeader tells whether one leader held from a little before start until a little after end.
func (r *callIndex) hadOneLeader(start, end history.Moment) bool {
	from, until := start-stableMargin, end+stableMargin
	covered := false
	for _, leadership := range r.Leaderships {
		switch {
		case leadership.Start <= from && leadership.End >= until && !covered:
			covered = true
		case leadership.Start <= until && leadership.End >= from:
			return false
		}
	}
	return covered
}
