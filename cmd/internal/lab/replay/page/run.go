package page

import (
	"math"
)

// Run is the days of one replay.
type Run struct {
	Settings []Setting // how it was run, such as ready times and changed rules
	Days     []Day
}

// Setting is one choice that the run was made with.
type Setting struct{ Name, Value string }

// Day is what happened on one day.
type Day struct {
	Name   string
	Orders []Order
	Shifts []Shift
	Meters float64 // all that couriers drove
}

// Order has its times in minutes from the day's start. Only PlacedAt counts unless it was Delivered.
type Order struct {
	PlacedAt, ReadyAt, PickupAt, DeliveredAt float64
	Delivered                                bool

	// Minutes after PlacedAt, as the customer was told at placement. The range includes both ends.
	Estimate, Earliest, Latest float64
}

// Shift is one courier's time at work, in minutes from the day's start.
type Shift struct{ From, To float64 }

func (o Order) clickToDoor() float64 { return o.DeliveredAt - o.PlacedAt }

// slackMinutes stops the rounding of a subtraction from pushing an arrival off the end of its range.
const slackMinutes = 1e-9

func (o Order) early() bool  { return o.clickToDoor() < o.Earliest-slackMinutes }
func (o Order) late() bool   { return !o.early() && o.clickToDoor() > o.Latest+slackMinutes }
func (o Order) inside() bool { return !o.early() && !o.late() }

func (d Day) finite() bool {
	// One NaN or infinity spoils a sum.
	sum := d.Meters
	for _, o := range d.Orders {
		sum += o.PlacedAt
		if o.Delivered {
			sum += o.ReadyAt + o.PickupAt + o.DeliveredAt + o.Estimate + o.Earliest + o.Latest
		}
	}
	for _, shift := range d.Shifts {
		sum += shift.From + shift.To
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
