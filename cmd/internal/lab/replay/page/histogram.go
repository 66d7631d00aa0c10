package page

import (
	"fmt"
	"slices"
)

const mostBars = 80

// countWaits sorts waits into bins. The bins end soon after the 99th percentile, so that one stray order cannot
// squash the rest. The last bin takes all that is beyond.
func countWaits(sorted []float64) (counts []int, width float64) {
	end := max(min(sorted[len(sorted)-1], 1.5*percentile(sorted, 99)), 1)
	width = roundUp(max(end/mostBars, 1))
	counts = make([]int, int(end/width)+1)
	for _, wait := range sorted {
		counts[binOf(wait, width, len(counts))]++
	}
	return counts, width
}

func drawHistogram(f figures) *chart {
	counts, width := countWaits(f.waits)
	share := func(count int) float64 { return 100 * float64(count) / float64(f.Delivered) }
	bars := fmt.Sprintf("steps of %g min", width)
	if longest := f.waits[f.Delivered-1]; longest >= width*float64(len(counts)) {
		bars += fmt.Sprintf("; the last runs to %.0f", longest)
	}
	c := newChart("Spread of click to door",
		newAxis("Click to door (min)", width*float64(len(counts))),
		newAxis("Delivered orders (%)", share(slices.Max(counts))),
		key{"calm", bars}, key{"fine", "median"}, key{"warning", "90th"}, key{"tail", "99th percentile"})
	for i, count := range counts {
		if count == 0 {
			continue
		}
		from, to := float64(i)*width, float64(i+1)*width
		span := fmt.Sprintf("%g to %g min", from, to)
		if i == len(counts)-1 {
			span = fmt.Sprintf("%g min or more", from)
		}
		c.box("calm", point{from, 0}, point{to, share(count)}, fmt.Sprintf("%s: %d (%.1f%%)", span, count, share(count)))
	}
	mark := func(class string, percent int) {
		at := percentile(f.waits, percent)
		c.line(class+" dashed", point{at, 0}, point{at, c.up.most})
	}
	mark("fine", 50)
	mark("warning", 90)
	mark("tail", 99)
	return c
}
