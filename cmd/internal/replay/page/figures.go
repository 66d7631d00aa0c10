package page

import (
	"fmt"
	"slices"
)

// mean knows when it is of nothing, which the page must not show as 0.
type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

// tally makes the mean a percentage.
func (m *mean) tally(yes bool) {
	if m.count++; yes {
		m.sum += 100
	}
}

// addMean gives the other mean one vote, however many values it is of.
func (m *mean) addMean(other mean) {
	if other.count > 0 {
		m.add(other.value())
	}
}

func (m mean) value() float64 { return m.sum / float64(max(m.count, 1)) }

// Text is for the template.
func (m mean) Text(decimals int, unit string) string {
	if m.count == 0 {
		return "–"
	}
	return fmt.Sprintf("%.*f%s", decimals, m.value(), unit)
}

// figures is about one day or several. ClickToDoor is the mean of the days' means; the rest pool the orders.
type figures struct {
	Orders, Delivered               int
	ClickToDoor, Undelivered, Km    mean
	ReadyToPickup                   mean
	Inside, Early, Late, RangeWidth mean

	waits []float64 // click to door, sorted
}

func measure(days []Day) (f figures) {
	for _, day := range days {
		var wait mean
		for _, o := range day.Orders {
			f.Undelivered.tally(!o.Delivered)
			if !o.Delivered {
				continue
			}
			wait.add(o.clickToDoor())
			f.waits = append(f.waits, o.clickToDoor())
			f.ReadyToPickup.add(o.PickupAt - o.ReadyAt)
			f.Inside.tally(o.inside())
			f.Early.tally(o.early())
			f.Late.tally(o.late())
			f.RangeWidth.add(o.Latest - o.Earliest)
		}
		f.ClickToDoor.addMean(wait)
		f.Orders += len(day.Orders)
		f.Km.sum += day.Meters / 1000
	}
	slices.Sort(f.waits)
	f.Delivered, f.Km.count = len(f.waits), len(f.waits)
	return f
}

// Percentile is of click to door, for the template.
func (f figures) Percentile(percent int) string {
	var m mean
	if f.Delivered > 0 {
		m.add(percentile(f.waits, percent))
	}
	return m.Text(1, " min")
}

// percentile goes by nearest rank, so it is a time that some order really took.
func percentile(sorted []float64, percent int) float64 {
	return sorted[(len(sorted)*percent+99)/100-1]
}
