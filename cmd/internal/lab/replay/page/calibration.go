package page

import (
	"fmt"
	"slices"
)

const (
	targetLow, targetHigh = 80, 90 // per cent of arrivals inside the range
	mostBands             = 40
	fewOrders             = 30 // with fewer, a band's figures are mostly chance
)

// band is the delivered orders whose estimates were at least from, and less than to.
type band struct {
	from, to         float64
	estimate, inside mean
	waits            []float64 // sorted
}

// sortByEstimate groups the delivered orders into bands by their estimate, and leaves out empty bands.
func sortByEstimate(days []Day) []band {
	var longest float64
	for _, day := range days {
		for _, o := range day.Orders {
			if o.Delivered {
				longest = max(longest, o.Estimate)
			}
		}
	}
	width := roundUp(max(longest/mostBands, 5))
	bands := make([]band, int(longest/width)+1)
	for _, day := range days {
		for _, o := range day.Orders {
			if o.Delivered {
				b := &bands[binOf(o.Estimate, width, len(bands))]
				b.estimate.add(o.Estimate)
				b.inside.addPercent(o.inside())
				b.waits = append(b.waits, o.clickToDoor())
			}
		}
	}
	for i := range bands {
		bands[i].from, bands[i].to = float64(i)*width, float64(i+1)*width
		slices.Sort(bands[i].waits)
	}
	return slices.DeleteFunc(bands, func(b band) bool { return len(b.waits) == 0 })
}

func (b band) String() string {
	return fmt.Sprintf("Promised %g to %g min (orders: %d)", b.from, b.to, len(b.waits))
}

func (b band) class() string {
	if len(b.waits) < fewOrders {
		return "few"
	}
	return "calm"
}

func fewKey() key { return key{"few", fmt.Sprintf("fewer than %d orders", fewOrders)} }

func estimateAxis(bands []band) axis { return newAxis("Promised (min)", bands[len(bands)-1].to) }

func drawEstimates(bands []band) *chart {
	across := estimateAxis(bands)
	most := across.most
	for _, b := range bands {
		most = max(most, percentile(b.waits, 90))
	}
	c := newChart("Promised against actual", across, newAxis("Actual click to door (min)", most),
		key{"calm", "median, with 10th to 90th percentile"}, fewKey(), key{"fine", "as promised"})
	c.line("fine dashed", point{0, 0}, point{across.most, across.most})
	for _, b := range bands {
		x := b.estimate.value()
		low := percentile(b.waits, 10)
		median := percentile(b.waits, 50)
		high := percentile(b.waits, 90)
		c.line(b.class(), point{x, low}, point{x, high})
		c.dot(b.class(), point{x, median}, fmt.Sprintf("%s: median %.1f min, most from %.1f to %.1f", b, median, low, high))
	}
	return c
}

func drawCoverage(bands []band) *chart {
	target := fmt.Sprintf("target, %d–%d%%", targetLow, targetHigh)
	c := newChart("Coverage by length of estimate", estimateAxis(bands), newAxis("Arrivals inside the range (%)", 100),
		key{"calm", "inside the range"}, fewKey(), key{"target", target})
	c.box("target", point{0, targetLow}, point{c.across.most, targetHigh}, target)
	for _, b := range bands {
		c.dot(b.class(), point{b.estimate.value(), b.inside.value()}, fmt.Sprintf("%s: %s inside", b, b.inside.Text(1, "%")))
	}
	return c
}
