package page

import (
	"fmt"
	"slices"
)

// drawLoad gives nil for a chart that would be empty.
func drawLoad(c clock, days []Day) (counts, waits *chart) {
	l := measureLoad(c, days)
	return drawCounts(c, l), drawWaits(c, l.waits)
}

func drawCounts(c clock, l load) *chart {
	most := slices.Max(slices.Concat(l.placed, l.underWay, l.couriers))
	if most == 0 {
		return nil
	}
	drawing := newChart("Orders and couriers",
		c.axis("Time from the day's start (h:mm)"),
		newAxis("Orders or couriers (number)", most),
		key{"calm", fmt.Sprintf("orders placed in %g min", c.slotMinutes)},
		key{"tail", "orders under way"},
		key{"fine", "couriers on shift"})
	var underWay, couriers []point
	for i, placed := range l.placed {
		if placed > 0 {
			tip := fmt.Sprintf("%s: %.1f placed, %.1f under way, %.1f on shift",
				hoursAndMinutes(c.start(i)), placed, l.underWay[i], l.couriers[i])
			drawing.box("calm", point{c.start(i), 0}, point{c.start(i + 1), placed}, tip)
		}
		middle := c.start(i) + c.slotMinutes/2
		underWay = append(underWay, point{middle, l.underWay[i]})
		couriers = append(couriers, point{middle, l.couriers[i]})
	}
	drawing.line("tail", underWay...)
	drawing.line("fine", couriers...)
	return drawing
}

func drawWaits(c clock, waits []mean) *chart {
	var most float64
	for _, wait := range waits {
		most = max(most, wait.value())
	}
	if most == 0 {
		return nil
	}
	drawing := newChart("Click to door by time of placement",
		c.axis("Placed, from the day's start (h:mm)"),
		newAxis("Mean click to door (min)", most),
		key{"calm", fmt.Sprintf("mean of the orders placed in %g min", c.slotMinutes)})
	for i, wait := range waits {
		if wait.count > 0 {
			tip := hoursAndMinutes(c.start(i)) + ": " + wait.Text(1, " min")
			drawing.box("calm", point{c.start(i), 0}, point{c.start(i + 1), wait.value()}, tip)
		}
	}
	return drawing
}
