// Package geoindex answers questions about places: how far apart two points
// are, whether a point lies in a zone, and which couriers are nearest to it.
//
// It reads no clock and knows nothing about orders. Its results are floating
// point and may differ between platforms in the last digit, so compute them
// before proposing a command, never while applying one.
package geoindex

import (
	"fmt"
	"math"

	"github.com/uber/h3-go/v4"
)

const (
	earthRadiusMeters = 6371008.8 // the mean radius
	radiansPerDegree  = math.Pi / 180

	// Cells of this resolution are about a kilometre across: enough to judge
	// a trip by, too coarse to find a home.
	areaResolution = 8
	// Cells of this resolution are about 400 m across, a minute or so of riding.
	blockResolution = 9
)

// Point is a place on Earth, in WGS 84 degrees.
type Point struct {
	Lat, Lng float64
}

// Check reports a coordinate that is out of range, infinite or NaN. The
// message starts with "lat" or "lng".
func (p Point) Check() error {
	if math.IsNaN(p.Lat) || math.Abs(p.Lat) > 90 {
		return fmt.Errorf("lat must be between -90 and 90, not %v", p.Lat)
	}
	if math.IsNaN(p.Lng) || math.Abs(p.Lng) > 180 {
		return fmt.Errorf("lng must be between -180 and 180, not %v", p.Lng)
	}
	return nil
}

// Meters returns the great-circle distance between a and b.
func Meters(a, b Point) float64 {
	sinLat := math.Sin((b.Lat - a.Lat) * radiansPerDegree / 2)
	sinLng := math.Sin((b.Lng - a.Lng) * radiansPerDegree / 2)
	cosLats := math.Cos(a.Lat*radiansPerDegree) * math.Cos(b.Lat*radiansPerDegree)
	haversine := sinLat*sinLat + cosLats*sinLng*sinLng
	// Rounding can carry opposite points just past 1, where Asin gives NaN.
	return 2 * earthRadiusMeters * math.Asin(math.Sqrt(min(haversine, 1)))
}

// Area returns the centre of p's H3 resolution-8 cell, which is what a courier
// sees of a drop-off before accepting. An invalid p gives the zero Point.
func Area(p Point) Point { return p.centreAt(areaResolution) }

// AreaOutline returns the name and the corners of the cell of which Area gave the centre.
func AreaOutline(area Point) (name string, corners []Point) {
	cell := area.cell(areaResolution)
	for _, corner := range cell.Boundary() {
		corners = append(corners, Point{Lat: corner.Lat, Lng: corner.Lng})
	}
	return cell.String(), corners
}

// Block returns the centre of p's H3 resolution-9 cell, of about 0.1 km².
func Block(p Point) Point { return p.centreAt(blockResolution) }

// District returns the centre of p's H3 resolution-7 cell, of about 5 km².
func District(p Point) Point { return p.centreAt(areaResolution - 1) }

func (p Point) centreAt(resolution int) Point {
	if p.Check() != nil {
		return Point{}
	}
	centre := p.cell(resolution).LatLng()
	return Point{Lat: centre.Lat, Lng: centre.Lng}
}

// cell needs a checked point: H3 gives a plausible cell for latitude 200.
func (p Point) cell(resolution int) h3.Cell {
	return h3.LatLngToCell(h3.NewLatLng(p.Lat, p.Lng), resolution)
}
