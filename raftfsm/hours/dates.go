package hours

import "time"

// date is a day of any year.
type date struct {
	month  time.Month
	number int
}

func lastOf(month time.Month) date {
	const leapYear = 2000
	return date{month, time.Date(leapYear, month+1, 0, 0, 0, 0, 0, time.UTC).Day()}
}

// next counts 31 days in every month: a date that does not exist is never asked about.
func (d date) next() date {
	if d.number < 31 {
		return date{d.month, d.number + 1}
	}
	return date{d.month%12 + 1, 1}
}

// dateSet has a word for each month and a bit for each day.
type dateSet [12]uint32

func (s *dateSet) has(d date) bool { return s[d.month-1]&(1<<d.number) != 0 }

// add includes both ends, and runs across the new year if it must.
func (s *dateSet) add(first, last date) {
	for d := first; ; d = d.next() {
		s[d.month-1] |= 1 << d.number
		if d == last {
			return
		}
	}
}
