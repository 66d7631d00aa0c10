package page

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func render(t *testing.T, run Run) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, run); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{"NaN", "Inf", "ZgotmplZ", "%!", `="-`, "<script", "<img", "href=", "url("} {
		if strings.Contains(text.String(), bad) {
			t.Errorf("the page has %q", bad)
		}
	}
	return text.String()
}

// madeUp has a rush at lunch and another at supper.
func madeUp(days, ordersEach int) (run Run) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range days {
		day := Day{Name: fmt.Sprint("day ", i), Meters: 3100 * float64(ordersEach)}
		for n := range ordersEach {
			estimate := 15 + 18*math.Exp(random.NormFloat64()*0.4)
			placedAt := max(200+float64(n%2)*360+random.NormFloat64()*75, 0)
			o := took(placedAt, estimate*math.Exp(random.NormFloat64()*0.2))
			o.Estimate = estimate
			o.Earliest = estimate - 9
			o.Latest = estimate + 11
			o.Delivered = n%200 != 0
			day.Orders = append(day.Orders, o)
			if n%7 == 0 {
				day.Shifts = append(day.Shifts, Shift{o.PlacedAt - 90, o.PlacedAt + 120})
			}
		}
		run.Days = append(run.Days, day)
	}
	return run
}

func TestThePageShowsItsFigures(t *testing.T) {
	text := render(t, Run{Days: twoDays()})
	for _, want := range []string{
		"Replay of 2 days", "5 placed, 4 delivered", "Mean click to door<dd>40.00 min",
		"Undelivered<dd>20.00%", "per order<dd>2.50 km",
		"Median<dd>20.0 min", "Inside the range<dd>50.0%", "width<dd>20.0 min", "target, 80–90%",
		`busy<td class="number">4<td class="number">20.00 min<td class="number">25.00%<td class="number">2.00 km`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const typed = `<script>"a" & {{.b}}</script>`
	text := render(t, Run{Settings: []Setting{{typed, typed}}, Days: []Day{{Name: typed}}})
	if got := strings.Count(text, "&lt;script&gt;&#34;a&#34; &amp; {{.b}}&lt;/script&gt;"); got != 3 {
		t.Errorf("the text is shown %d times, want 3", got)
	}
}

func TestOddRuns(t *testing.T) {
	for name, c := range map[string]struct {
		days   []Day
		charts int
	}{
		"no days":           {nil, 0},
		"no orders":         {[]Day{{}, {}}, 0},
		"only shifts":       {[]Day{{Shifts: []Shift{{0, 90}}}}, 1},
		"nothing delivered": {[]Day{{Orders: []Order{{PlacedAt: 5}}, Meters: 100}}, 1},
		"all zero":          {[]Day{{Orders: []Order{{Delivered: true}}}}, 4},
		"times backwards":   {[]Day{{Orders: []Order{took(-5, -20)}, Shifts: []Shift{{50, 10}}}}, 4},
		"far apart":         {[]Day{{Orders: []Order{took(0, 1e12)}}}, 5},
		"one empty day":     {append(twoDays(), Day{}), 9},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Count(render(t, Run{Days: c.days}), "<svg"); got != c.charts {
				t.Errorf("%d charts, want %d", got, c.charts)
			}
		})
	}
}

func TestAMeanOfNothingIsNotZero(t *testing.T) {
	if text := render(t, Run{Days: []Day{{Orders: []Order{{}}}}}); !strings.Contains(text, "click to door<dd>–") {
		t.Error("the mean click to door is not a dash")
	}
}

func TestANumberThatIsNotFiniteIsRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		var text strings.Builder
		if err := Write(&text, Run{Days: []Day{{Orders: []Order{took(0, bad)}}}}); err == nil || text.Len() > 0 {
			t.Errorf("%v: wrote %d bytes, with error %v", bad, text.Len(), err)
		}
	}
}

func TestLongRunsStaySmall(t *testing.T) {
	for _, c := range []struct{ days, details, mostKB int }{{1, 0, 60}, {16, 16, 400}, {17, 0, 70}, {240, 0, 150}} {
		text := render(t, madeUp(c.days, 1250))
		if details := strings.Count(text, "<details>"); details != c.details || len(text) > c.mostKB<<10 {
			t.Errorf("%d days: %d charted in %d KB, want %d in at most %d KB",
				c.days, details, len(text)>>10, c.details, c.mostKB)
		}
	}
}
