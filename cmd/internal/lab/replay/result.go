package replay

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/google/renameio/v2"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/lab/replay/page"
)

// result is a day that has been played.
type result struct {
	Outcome
	charts page.Day
}

func (s *simulation) result(name string) *result {
	r := &result{Outcome: Outcome{
		Name:           name,
		Figures:        s.day.Measure(&s.solution),
		OffersDeclined: s.declined,
		JobsReleased:   s.released,
	}}
	r.charts = page.Day{Name: name, Meters: r.MetersPerOrder * float64(r.Delivered)}
	for _, shift := range s.day.Couriers {
		r.charts.Shifts = append(r.charts.Shifts, page.Shift{From: shift.OnAt, To: shift.OffAt})
	}
	var inside, widths float64
	for _, m := range s.meals {
		o := page.Order{
			PlacedAt:    m.PlacedAt,
			ReadyAt:     m.ReadyAt,
			PickupAt:    m.pickupAt,
			DeliveredAt: m.deliveredAt,
			Delivered:   m.delivered,
			Estimate:    float64(*m.promised.ETAMinutes),
			Earliest:    float64(m.promised.ETARangeMinutes[0]),
			Latest:      float64(m.promised.ETARangeMinutes[1]),
		}
		r.charts.Orders = append(r.charts.Orders, o)
		if !o.Delivered {
			continue
		}
		if took := o.DeliveredAt - o.PlacedAt; o.Earliest <= took && took <= o.Latest {
			inside++
		}
		widths += o.Latest - o.Earliest
	}
	r.ETAInsidePercent = mdrp.Mean(100*inside, r.Delivered)
	r.ETAWidthMinutes = mdrp.Mean(widths, r.Delivered)
	return r
}

func writePage(path string, dayRuns []*dayRun, options Options) error {
	run := page.Run{Settings: []page.Setting{
		{Name: "Ready times", Value: string(options.ReadyTimes)},
		{Name: "Couriers", Value: options.describeCouriers()},
	}}
	for _, name := range slices.Sorted(maps.Keys(options.Rules)) {
		run.Settings = append(run.Settings, page.Setting{Name: name, Value: fmt.Sprint(options.Rules[name])})
	}
	for _, f := range dayRuns {
		run.Days = append(run.Days, f.result.charts)
	}
	var text bytes.Buffer
	if err := page.Write(&text, run); err != nil {
		return err
	}
	return renameio.WriteFile(path, text.Bytes(), 0o666, renameio.WithTempDir(options.Out))
}

func (c Conduct) describeCouriers() string {
	suggestions := "follow"
	if c.IgnoreSuggestions {
		suggestions = "ignore"
	}
	return fmt.Sprintf("decline %d%% of offers, and %s suggestions", c.DeclinePercent, suggestions)
}
