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

// next is the following date. It counts 31 days in every month, which is harmless: nobody asks about 31 February.
func (d date) next() date {
	if d.number < 31 {
		return date{d.month, d.number + 1}
	}
	return date{d.month%12 + 1, 1}
}

// dateSet has a word for each month and a bit for each day.
type dateSet [12]uint32

func (s *dateSet) has(d date) bool { return s[d.month-1]&(1<<d.number) != 0 }

// add adds a range of dates with both its ends. The range may run across the new year.
func (s *dateSet) add(first, last date) {
	d := first
	for {
		s[d.month-1] |= 1 << d.number
		if d == last {
			return
		}
		d = d.next()
	}
}
