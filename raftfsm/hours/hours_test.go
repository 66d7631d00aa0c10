package hours

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func christmas(_ int, month time.Month, day int) bool { return month == time.December && day == 25 }

func copenhagen(t testing.TB) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation("Europe/Copenhagen")
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestOpen(t *testing.T) {
	// Times are in 2027, when 4 January is a Monday and 25 December a Saturday.
	zone := copenhagen(t)
	for _, c := range []struct{ text, open, closed string }{
		{"24/7", "Jan 4 00:00, Dec 25 23:59", ""},
		{"off", "", "Jan 4 12:00"},
		{"Mo-Fr 09:00-17:00", "Jan 4 09:00, Jan 8 16:59", "Jan 4 08:59, Jan 4 17:00, Jan 9 12:00"},
		{"Fr-Mo,We 10:00-24:00", "Jan 3 12:00, Jan 4 23:59, Jan 6 12:00", "Jan 5 00:00, Jan 5 12:00, Jan 7 12:00"},
		{"11:00-14:00,17:00-22:00", "Jan 4 13:00, Jan 4 17:00", "Jan 4 15:00"},
		{"Mo 18:00-02:00", "Jan 4 23:00, Jan 5 01:59", "Jan 4 01:00, Jan 5 02:00"},
		{"Sa 18:00-01:00", "Mar 28 00:30", "Mar 29 00:30"}, // 28 March has 23 hours
		{"Nov-Feb,Jul 10:00-20:00", "Nov 1 12:00, Feb 28 12:00, Jul 31 12:00", "Oct 31 12:00, Mar 1 12:00"},
		{"24/7; Dec 24-Jan 2 off", "Dec 23 23:59, Jan 3 00:00", "Dec 24 00:00, Jan 2 23:59"},
		{"24/7; Dec 24-26,Dec 31 off", "Dec 27 12:00", "Dec 26 12:00, Dec 31 12:00"},
		{"24/7; Feb 20-29 off", "Mar 1 12:00", "Feb 28 12:00"},
		{"Dec 31 20:00-03:00", "Jan 1 02:00", "Dec 31 02:00"},
		{"10:00-20:00; Jun-Aug Su off", "May 30 12:00, Jun 7 12:00", "Jun 6 12:00"},
		{"Dec Mo 10:00-12:00, Tu 10:00-12:00", "Jan 5 11:00", "Jan 4 11:00"},
		{"10:00-20:00; PH off", "Dec 24 12:00", "Dec 25 12:00"},
		{"Su,PH 18:00-02:00", "Dec 25 19:00, Dec 26 01:00, Dec 26 19:00", "Dec 18 19:00, Dec 25 01:00"},
		{"10:00-20:00; Mo 12:00-22:00", "Jan 4 21:00", "Jan 4 11:00"},
		{"10:00-20:00, Mo 12:00-22:00", "Jan 4 11:00, Jan 4 21:00", "Jan 5 21:00"},
		{"10:00-20:00; Mo 12:00-13:00 off", "Jan 4 11:00, Jan 4 13:00", "Jan 4 12:00"},
		{"Fr 18:00-02:00; Sa 12:00-22:00", "Jan 8 23:59", "Jan 9 00:00"},
		{"Fr 18:00-02:00, Sa 12:00-22:00", "Jan 9 01:00", "Jan 9 02:00"},
		{"Sa 12:00-22:00; Fr 18:00-02:00", "Jan 9 01:00, Jan 9 12:00", "Jan 9 02:00"},
		{"18:00-02:00; Mo off", "Jan 5 01:00", "Jan 4 01:00, Jan 4 19:00"},
		{"18:00-02:00; Mo 12:00-14:00", "Jan 5 01:00", "Jan 4 01:00, Jan 4 19:00"},
	} {
		h := parse(t, c.text)
		for want, times := range map[bool]string{true: c.open, false: c.closed} {
			for when := range strings.FieldsFuncSeq(times, func(r rune) bool { return r == ',' }) {
				at, err := time.ParseInLocation("2006 Jan 2 15:04", "2027 "+when, zone)
				if err != nil || h.Open(at, christmas) != want {
					t.Errorf("%q at %s: want open to be %v (%v)", c.text, when, want, err)
				}
			}
		}
	}
}

func TestNextChange(t *testing.T) {
	zone := copenhagen(t)
	for _, c := range []struct{ text, after, want string }{
		{"24/7", "2027-01-04T12:00:00+01:00", ""},
		{"Mo-Su 00:00-24:00", "2027-01-04T12:00:00+01:00", ""},
		{"24/7; PH off", "2027-01-04T12:00:00+01:00", ""}, // there is no list of holidays
		{"10:00-20:00", "2027-01-04T09:59:59.5+01:00", "2027-01-04T10:00:00+01:00"},
		{"10:00-20:00", "2027-01-04T10:00:00+01:00", "2027-01-04T20:00:00+01:00"},
		{"Jan 4 10:00-11:00", "2027-01-04T11:00:00+01:00", "2028-01-04T10:00:00+01:00"},
		{"Jan 2 10:00-11:00", "2040-12-30T12:00:00+01:00", "2041-01-02T10:00:00+01:00"},
		{"18:00-02:30", "2027-03-28T01:00:00+01:00", "2027-03-28T03:00:00+02:00"},
		{"Su 02:10-02:50", "2027-03-21T03:00:00+01:00", "2027-04-04T02:10:00+02:00"},
		{"18:00-02:30", "2027-10-31T01:00:00+02:00", "2027-10-31T02:30:00+02:00"},
		{"18:00-02:30", "2027-10-31T02:30:00+02:00", "2027-10-31T02:00:00+01:00"},
		{"18:00-02:30", "2027-10-31T02:00:00+01:00", "2027-10-31T02:30:00+01:00"},
	} {
		at, err := time.Parse(time.RFC3339, c.after)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if next, found := parse(t, c.text).NextChange(at.In(zone), nil); found {
			got = next.Format(time.RFC3339Nano)
		}
		if got != c.want {
			t.Errorf("%q after %s: got %q, want %q", c.text, c.after, got, c.want)
		}
	}
}

func randomText(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var text strings.Builder
	for range 1 + random.IntN(4) {
		// Small hours are likely, as that is when the clocks change.
		times := pick("00:00", "01:45", "02:00", "02:15", "03:00", "11:07", "18:00") + "-" +
			pick("01:00", "02:30", "03:01", "14:00", "24:00", "26:00", "27:00")
		fmt.Fprintf(&text, "%s%s %s %s", pick(";", ","), pick("", "", "Mar-Oct", "Oct 31-Mar 27"),
			pick("Mo-Su", "Sa", "Su,PH", "Fr-Mo", "PH"), pick(times, times, times, times+" off", "off"))
	}
	return text.String()[1:]
}

func TestNextChangeAgreesWithOpenMinuteByMinute(t *testing.T) {
	random, zone := rand.New(rand.NewPCG(1, 2)), copenhagen(t)
	for range 40 {
		text := randomText(random)
		h := parse(t, text)
		for _, start := range []date{{time.March, 26}, {time.October, 29}, {time.December, 24}, {time.January, 1 + random.IntN(365)}} {
			at := time.Date(2027, start.month, start.number, 12, 0, 0, 0, zone)
			open := h.Open(at, christmas)
			next, _ := h.NextChange(at, christmas)
			for range 3 * minutesPerDay {
				at = at.Add(time.Minute)
				changed := h.Open(at, christmas) != open
				if changed != at.Equal(next) {
					t.Fatalf("%q at %v: changed is %v, but the next change is at %v", text, at, changed, next)
				}
				if changed {
					open = !open
					next, _ = h.NextChange(at, christmas)
				}
			}
		}
	}
}

const busyWeek = "Mo-Th 11:00-14:00,17:00-22:00; Fr-Sa 11:00-02:00; Su,PH off; Dec 24-Jan 2 off"

func TestOpenDoesNotAllocate(t *testing.T) {
	h, at := parse(t, busyWeek), time.Date(2027, time.June, 1, 15, 0, 0, 0, copenhagen(t))
	if got := testing.AllocsPerRun(10, func() { h.Open(at, christmas) }); got != 0 {
		t.Errorf("got %v allocations", got)
	}
}

func BenchmarkHours(b *testing.B) {
	at := time.Date(2027, time.June, 1, 15, 0, 0, 0, copenhagen(b))
	for name, text := range map[string]string{"always": "24/7", "week": busyWeek} {
		h := parse(b, text)
		b.Run("Open/"+name, func(b *testing.B) {
			for b.Loop() {
				h.Open(at, christmas)
			}
		})
		b.Run("NextChange/"+name, func(b *testing.B) {
			for b.Loop() {
				h.NextChange(at, christmas)
			}
		})
	}
}
