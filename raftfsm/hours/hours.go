// Package hours reads OpenStreetMap opening_hours text and tells when a place is open.
package hours

import (
	"slices"
	"time"
)

const (
	minutesPerDay = 24 * 60

	// A weekly change can be lost in a daylight-saving gap once, but not twice running.
	weeklyHorizon = 15 * 24 * time.Hour
	yearlyHorizon = 366 * 24 * time.Hour
)

// Holidays tells whether a date is a public holiday. Nil means that none is.
type Holidays func(year int, month time.Month, day int) bool

// Hours is parsed text. It never changes, so it can be shared.
type Hours struct {
	rules        []rule
	edges        []int         // the minutes of a day at which Open can change, in order, ending at 24:00
	horizon      time.Duration // how far NextChange looks
	usesHolidays bool
}

func newHours(rules []rule) *Hours {
	h := &Hours{rules: rules, edges: []int{minutesPerDay}, horizon: weeklyHorizon}
	for _, r := range rules {
		h.usesHolidays = h.usesHolidays || r.onHolidays
		if r.onHolidays || r.dates != nil {
			h.horizon = yearlyHorizon
		}
		for _, s := range r.spans {
			h.edges = append(h.edges, s.from, s.to%minutesPerDay)
		}
	}
	slices.Sort(h.edges)
	h.edges = slices.Compact(h.edges)
	if len(rules) == 1 && rules[0].everyDay() && rules[0].spans[0] == wholeDay {
		h.horizon = 0
	}
	return h
}

// Open tells whether the place is open at the wall-clock time of at, which is in the city's zone.
func (h *Hours) Open(at time.Time, holidays Holidays) bool {
	if !h.usesHolidays {
		holidays = nil
	}
	wall := wallClock(at)
	minute := minuteOfDay(wall)
	today := dayOf(wall, holidays)
	yesterday := dayOf(wall.Add(-24*time.Hour), holidays)
	for i := range slices.Backward(h.rules) {
		r := &h.rules[i]
		if r.selects(yesterday) && r.covers(minute+minutesPerDay) {
			return !r.closes
		}
		if !r.selects(today) {
			continue
		}
		if r.covers(minute) {
			return !r.closes
		}
		if r.overrides {
			return false
		}
	}
	return false
}

// NextChange is the first instant after at, in its zone, at which Open changes.
// It reports false if there is none within a year.
func (h *Hours) NextChange(at time.Time, holidays Holidays) (time.Time, bool) {
	if h.horizon == 0 {
		return time.Time{}, false
	}
	open := h.Open(at, holidays)
	limit := at.Add(h.horizon)
	next := h.nextEdge(at)
	for !next.After(limit) {
		if h.Open(next, holidays) != open {
			return next, true
		}
		next = h.nextEdge(next)
	}
	return time.Time{}, false
}

// nextEdge is the first instant after at when the wall clock reaches an edge or jumps.
func (h *Hours) nextEdge(at time.Time) time.Time {
	wall := wallClock(at)
	minute := minuteOfDay(wall)
	i, _ := slices.BinarySearch(h.edges, minute+1)
	edge := wall.Truncate(time.Minute).Add(time.Duration(h.edges[i]-minute) * time.Minute)
	next := at.Add(edge.Sub(wall))
	// On the last day of a leap year, ZoneBounds can give an end that has passed.
	if _, jump := at.ZoneBounds(); jump.After(at) && jump.Before(next) {
		return jump
	}
	return next
}

// wallClock moves the fields of at to UTC, where every day has 24 hours.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

func minuteOfDay(wall time.Time) int {
	hour, minute, _ := wall.Clock()
	return hour*60 + minute
}
