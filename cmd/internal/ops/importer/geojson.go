package importer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/paulmach/orb"

	"tiffin/geoindex"
)

// maxOutlineMeters admits the outline of a market or a mall, and not that of a district.
const maxOutlineMeters = 2000

// feature is a GeoJSON feature. Its own id is not read, because many tools fill that with the row's number.
type feature struct {
	Properties jsontext.Value `json:"properties"`
	Geometry   geometry       `json:"geometry"`
}

type geometry struct {
	Type        string         `json:"type"`
	Coordinates jsontext.Value `json:"coordinates"`
	Geometries  []geometry     `json:"geometries"`
}

// shape is the box around a point, a line or a polygon.
type shape struct {
	orb.Bound
	isArea bool
}

func (r *row) setFeature(value jsontext.Value, s *schema) {
	var f feature
	if err := decodeDocument(value, &f); err != nil {
		r.fail("%v", err)
	}
	r.setMembers(f.Properties, s)
	if f.Geometry.Type == "" && r.has("lat") {
		return
	}
	shapes, err := f.Geometry.shapes()
	r.check("geometry", err)
	r.setCentre(shapes)
}

func (g geometry) shapes() ([]shape, error) {
	switch kind := strings.ToLower(g.Type); kind {
	case "":
		return nil, errors.New("is required")
	case "point", "linestring", "polygon":
		one, err := shapeOf(g.Coordinates, kind == "polygon")
		return []shape{one}, err
	case "multipoint", "multilinestring", "multipolygon":
		var parts []jsontext.Value
		if json.Unmarshal(g.Coordinates, &parts) != nil {
			return nil, errCoordinates
		}
		var collection geometry
		for _, part := range parts {
			collection.Geometries = append(collection.Geometries, geometry{Type: strings.TrimPrefix(kind, "multi"), Coordinates: part})
		}
		return collection.shapesOfParts()
	case "geometrycollection":
		return g.shapesOfParts()
	default:
		return nil, fmt.Errorf("%.40q is not a type of GeoJSON", g.Type)
	}
}

func (g geometry) shapesOfParts() ([]shape, error) {
	var all []shape
	for _, part := range g.Geometries {
		shapes, err := part.shapes()
		if err != nil {
			return nil, err
		}
		all = append(all, shapes...)
	}
	return all, nil
}

var errCoordinates = errors.New("the coordinates must be [longitude, latitude]")

func shapeOf(coordinates jsontext.Value, isArea bool) (shape, error) {
	var lists any
	if json.Unmarshal(coordinates, &lists) != nil {
		return shape{}, errCoordinates
	}
	points, err := pointsIn(lists)
	return shape{Bound: points.Bound(), isArea: isArea}, err
}

// pointsIn returns the positions in lists of any depth.
func pointsIn(value any) (orb.MultiPoint, error) {
	list, _ := value.([]any)
	if len(list) == 0 {
		return nil, errCoordinates
	}
	if _, nested := list[0].([]any); !nested {
		point, err := pointIn(list)
		return orb.MultiPoint{point}, err
	}
	var all orb.MultiPoint
	for _, member := range list {
		points, err := pointsIn(member)
		if err != nil {
			return nil, err
		}
		all = append(all, points...)
	}
	return all, nil
}

// pointIn reads a position, whose numbers some tools write as strings.
func pointIn(position []any) (orb.Point, error) {
	if len(position) < 2 {
		return orb.Point{}, errCoordinates
	}
	lng, lngErr := strconv.ParseFloat(degrees(fmt.Sprint(position[0])), 64)
	lat, latErr := strconv.ParseFloat(degrees(fmt.Sprint(position[1])), 64)
	if lngErr != nil || latErr != nil {
		return orb.Point{}, errCoordinates
	}
	return orb.Point{lng, lat}, nil
}

// setCentre puts the row in the middle of the box around some shapes, as Overpass does.
// It fails the row if they are too far apart to be one place.
func (r *row) setCentre(shapes []shape) {
	if len(shapes) == 0 {
		r.fail("geometry: is empty")
		return
	}
	box := shapes[0].Bound
	limit := float64(samePlaceMeters)
	for _, s := range shapes {
		box = box.Union(s.Bound)
		if s.isArea {
			limit = max(limit, min(metersAcross(s.Bound)+samePlaceMeters, maxOutlineMeters))
		}
	}
	if meters := metersAcross(box); meters > limit {
		r.fail("geometry: is %.0f m across, so it is not one place; give a point, or the outline of a building", meters)
	}
	centre := box.Center()
	if box.Min != box.Max {
		centre = orb.Round(centre, 1e7).(orb.Point) // as exact as OpenStreetMap
	}
	r.replace("lat", strconv.FormatFloat(centre.Lat(), 'f', -1, 64))
	r.replace("lng", strconv.FormatFloat(centre.Lon(), 'f', -1, 64))
}

func metersAcross(box orb.Bound) float64 {
	return geoindex.Meters(geoindex.Point{Lat: box.Bottom(), Lng: box.Left()}, geoindex.Point{Lat: box.Top(), Lng: box.Right()})
}
