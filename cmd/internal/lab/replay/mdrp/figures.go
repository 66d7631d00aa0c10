package mdrp

import "strconv"

// lateMinutes is the longest wait from click to door that the problem thinks bearable.
const lateMinutes = 90

// Figures says how well a solution serves its day. The means are over delivered
// orders, so leaving hard ones out improves them: read them with UndeliveredPercent.
type Figures struct {
	Orders               int     `json:"orders"`
	Delivered            int     `json:"delivered"`
	UndeliveredPercent   float64 `json:"undeliveredPercent"`
	ClickToDoorMinutes   float64 `json:"clickToDoorMinutes"`
	ReadyToPickupMinutes float64 `json:"readyToPickupMinutes"`
	Over90Minutes        int     `json:"over90Minutes"`
	MetersPerOrder       float64 `json:"metersPerOrder"`
}

// Measure works out the figures of a solution to the day.
func (d *Day) Measure(s *Solution) Figures {
	figures := Figures{Orders: len(d.Orders)}
	var waited, cooled, travelled float64
	for _, trip := range s.Trips {
		for _, dropoff := range trip.Dropoffs {
			wait := dropoff.At - dropoff.Order.PlacedAt
			figures.Delivered++
			waited += wait
			cooled += trip.PickupAt - dropoff.Order.ReadyAt
			if wait > lateMinutes {
				figures.Over90Minutes++
			}
		}
	}
	for _, move := range s.Moves {
		travelled += meters(move.From, move.To)
	}
	figures.UndeliveredPercent = Mean(float64(100*(figures.Orders-figures.Delivered)), figures.Orders)
	figures.ClickToDoorMinutes = Mean(waited, figures.Delivered)
	figures.ReadyToPickupMinutes = Mean(cooled, figures.Delivered)
	figures.MetersPerOrder = Mean(travelled, figures.Delivered)
	return figures
}

// Mean is rounded to three decimals, and 0 if there is nothing to count.
func Mean(sum float64, count int) float64 {
	if count == 0 {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(sum/float64(count), 'f', 3, 64), 64)
	return rounded
}
