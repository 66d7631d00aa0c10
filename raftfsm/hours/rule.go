package hours

import "time"

// rule opens or closes some spans of the days that it selects.
type rule struct {
	dates      *dateSet // nil: all
	weekdays   [7]bool
	onHolidays bool
	byWeekday  bool // false: weekdays and onHolidays do not narrow the dates
	spans      []span
	closes     bool
	overrides  bool // on its days, earlier rules do not count
}

// span is in minutes from the midnight that starts a selected day. It can end on the next day.
type span struct{ from, to int }

var wholeDay = span{0, minutesPerDay}

// day is what a rule can ask about a date.
type day struct {
	date
	weekday time.Weekday
	holiday bool
}

func dayOf(wall time.Time, holidays Holidays) day {
	year, month, number := wall.Date()
	return day{
		date:    date{month, number},
		weekday: wall.Weekday(),
		holiday: holidays != nil && holidays(year, month, number),
	}
}

func (r *rule) everyDay() bool { return r.dates == nil && !r.byWeekday }

func (r *rule) selects(d day) bool {
	if r.dates != nil && !r.dates.has(d.date) {
		return false
	}
	return !r.byWeekday || r.weekdays[d.weekday] || r.onHolidays && d.holiday
}

func (r *rule) covers(minute int) bool {
	for _, s := range r.spans {
		if s.from <= minute && minute < s.to {
			return true
		}
	}
	return false
}
