package page

import (
	"fmt"
	"math"
)

// clock cuts a day into slots.
type clock struct {
	slots       int
	slotMinutes float64
}

// clockOf covers the longest day in quarters of an hour, or in longer slots if there would be too many to draw.
func clockOf(days []Day) clock {
	const mostSlots = 120
	end := 60.0
	for _, day := range days {
		for _, o := range day.Orders {
			end = max(end, o.PlacedAt+1)
			if o.Delivered {
				end = max(end, o.DeliveredAt)
			}
		}
		for _, shift := range day.Shifts {
			end = max(end, shift.To)
		}
	}
	minutes := 15 * math.Ceil(end/15/mostSlots)
	return clock{int(math.Ceil(end / minutes)), minutes}
}

func (c clock) slot(minute float64) int { return binOf(minute, c.slotMinutes, c.slots) }
func (c clock) start(slot int) float64  { return float64(slot) * c.slotMinutes }

// spread adds to each slot the part of it that a span fills, times the weight.
func (c clock) spread(into []float64, from, to, weight float64) {
	for i := c.slot(from); i <= c.slot(to); i++ {
		overlap := max(min(to, c.start(i+1))-max(from, c.start(i)), 0)
		into[i] += weight * overlap / c.slotMinutes
	}
}

func (c clock) axis(label string) axis {
	end := c.start(c.slots)
	return axis{label, end, 60 * math.Ceil(end/60/12), hoursAndMinutes}
}

func hoursAndMinutes(minutes float64) string {
	return fmt.Sprintf("%d:%02d", int(minutes)/60, int(minutes)%60)
}

// load has a value for each slot, which is the mean over the days.
type load struct {
	placed, underWay, couriers []float64
	waits                      []mean // by time of placement, over the days that have one
}

func measureLoad(c clock, days []Day) load {
	l := load{
		placed:   make([]float64, c.slots),
		underWay: make([]float64, c.slots),
		couriers: make([]float64, c.slots),
		waits:    make([]mean, c.slots),
	}
	for _, day := range days {
		weight := 1 / float64(len(days))
		waits := make([]mean, c.slots)
		for _, o := range day.Orders {
			l.placed[c.slot(o.PlacedAt)] += weight
			// Nothing says when an undelivered order stopped being under way.
			if o.Delivered {
				c.spread(l.underWay, o.PlacedAt, o.DeliveredAt, weight)
				waits[c.slot(o.PlacedAt)].add(o.clickToDoor())
			}
		}
		for _, shift := range day.Shifts {
			c.spread(l.couriers, shift.From, shift.To, weight)
		}
		for i, wait := range waits {
			l.waits[i].addMean(wait)
		}
	}
	return l
}
