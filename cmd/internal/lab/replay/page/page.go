// Package page writes the report of a replay as one HTML file that needs no script and no network.
package page

import (
	_ "embed"
	"fmt"
	"io"
	"slices"

	"tiffin/cmd/internal/lab/reportstyle"
)

// mostChartedDays keeps the file small: a longer run has no charts of single days.
const mostChartedDays = 16

//go:embed page.html
var pageText string

type view struct {
	Settings []Setting
	Total    figures
	Days     []dayView

	// Each is nil if there is nothing to draw.
	Histogram, Load, Waits, Promises, Coverage *chart
}

type dayView struct {
	figures
	Name        string
	Load, Waits *chart
}

// Write writes the page. If a number in the run is not finite, it fails before writing anything.
func Write(w io.Writer, run Run) error {
	for _, day := range run.Days {
		if !day.finite() {
			return fmt.Errorf("page: day %q has a number that is not finite", day.Name)
		}
	}
	page, err := reportstyle.Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, newView(run))
}

func newView(run Run) view {
	v := view{Settings: run.Settings, Total: measure(run.Days)}
	if v.Total.Delivered > 0 {
		v.Histogram = drawHistogram(v.Total)
		bands := sortByEstimate(run.Days)
		v.Promises = drawEstimates(bands)
		v.Coverage = drawCoverage(bands)
	}
	// One clock for every chart, so that days can be compared by eye.
	clock := clockOf(run.Days)
	v.Load, v.Waits = drawLoad(clock, run.Days)
	for alone := range slices.Chunk(run.Days, 1) {
		day := dayView{figures: measure(alone), Name: alone[0].Name}
		if len(run.Days) > 1 && len(run.Days) <= mostChartedDays {
			day.Load, day.Waits = drawLoad(clock, alone)
		}
		v.Days = append(v.Days, day)
	}
	return v
}
