package page

import (
	"fmt"
	"slices"
)

// mean is a running average. It knows when it has no values, which the page must not show as 0.
type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

// addPercent adds 100 for yes and 0 for no, which makes the mean a percentage.
func (m *mean) addPercent(yes bool) {
	m.count++
	if yes {
		m.sum += 100
	}
}

// addMean adds another mean as a single value, however many values that is of.
func (m *mean) addMean(other mean) {
	if other.count > 0 {
		m.add(other.value())
	}
}

func (m mean) value() float64 { return m.sum / float64(max(m.count, 1)) }

// Text formats the mean for the template.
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
			f.Undelivered.addPercent(!o.Delivered)
			if !o.Delivered {
				continue
			}
			wait.add(o.clickToDoor())
			f.waits = append(f.waits, o.clickToDoor())
			f.ReadyToPickup.add(o.PickupAt - o.ReadyAt)
			f.Inside.addPercent(o.inside())
			f.Early.addPercent(o.early())
			f.Late.addPercent(o.late())
			f.RangeWidth.add(o.Latest - o.Earliest)
		}
		f.ClickToDoor.addMean(wait)
		f.Orders += len(day.Orders)
		f.Km.sum += day.Meters / 1000
	}
	slices.Sort(f.waits)
	f.Delivered = len(f.waits)
	f.Km.count = len(f.waits)
	return f
}

// Percentile formats a percentile of click to door for the template.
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
