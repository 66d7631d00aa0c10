// Package mdrp reads a day of the Meal Delivery Routing Problem (Reyes and others,
// 2018) and writes a solution to it. It knows the problem's files and its rules of
// time and distance, and nothing about Tiffin.
//
// Times are minutes from the day's start, and places are metres on a plane.
package mdrp

import "math"

// Day is one instance of the problem. Its lists do not depend on the order of the
// files' rows: orders are sorted by placement and name, the others by name.
type Day struct {
	Restaurants []*Place
	Orders      []*Order
	Couriers    []*Courier

	MetersPerMinute float64
	// A stop's service time falls half before the food changes hands, and half after.
	PickupMinutes  float64
	DropoffMinutes float64
}

// Place is a restaurant, a customer's door or a courier's start. No two share a name.
type Place struct {
	Name string
	X, Y float64
}

// Order is one meal, and the door that it goes to.
type Order struct {
	Place
	Restaurant *Place
	PlacedAt   float64
	ReadyAt    float64
}

// Courier is one shift, and where it starts. No pickup happens after OffAt.
type Courier struct {
	Place
	OnAt, OffAt float64
}

// TravelMinutes is the time from one place to another, in whole minutes.
func (d *Day) TravelMinutes(from, to *Place) float64 {
	return math.Ceil(meters(from, to) / d.MetersPerMinute)
}

func meters(a, b *Place) float64 {
	dx, dy := a.X-b.X, a.Y-b.Y
	// Unlike Hypot, this is exact for whole metres, which matters before rounding up.
	return math.Sqrt(dx*dx + dy*dy)
}
