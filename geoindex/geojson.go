package geoindex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"
)

const (
	maxVertices = 200_000
	maxNesting  = 16
)

// geoObject is any GeoJSON object. The types of orb/geojson would read a
// missing or null coordinate as zero, and so move the border without a word.
type geoObject struct {
	Type        string          `json:"type"`
	Coordinates json.RawMessage `json:"coordinates"`
	Geometry    *geoObject      `json:"geometry"`
	Geometries  []*geoObject    `json:"geometries"`
	Features    []*geoObject    `json:"features"`
}

type (
	geoPosition []*float64
	geoRing     []geoPosition
	geoPolygon  []geoRing
)

// ParseZone reads the polygons of a GeoJSON Polygon, MultiPolygon,
// GeometryCollection, Feature or FeatureCollection; the zone is their union.
// It passes over altitudes, and over the points and lines that map exports
// put beside a boundary. An error gives the place in the document and the cause.
// It also reads whatever AsGeoJSON converts.
func ParseZone(file []byte) (*Zone, error) {
	text, err := AsGeoJSON(file)
	if err != nil {
		return nil, err
	}
	var root geoObject
	if err := json.Unmarshal(text, &root); err != nil {
		return nil, explainJSON(text, err)
	}
	var r zoneReader
	if err := r.readObject(&root, "", 0); err != nil {
		return nil, err
	}
	if len(r.polygons) == 0 {
		cause := "no polygon: a zone needs a Polygon or a MultiPolygon"
		if len(r.skippedTypes) > 0 {
			cause += ", and this has only " + strings.Join(r.skippedTypes, ", ")
		}
		return nil, errors.New(cause)
	}
	return newZone(r.polygons), nil
}

func explainJSON(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(syntax.Error(), "max depth") {
			return errors.New("not GeoJSON: it is nested too deeply")
		}
		line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		return fmt.Errorf("not JSON: line %d: %w", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf(`not GeoJSON: expected an object with a "type", found a JSON %s`, mismatch.Value)
		}
		return fmt.Errorf("not GeoJSON: unexpected %s in %q", mismatch.Value, mismatch.Field)
	}
	return fmt.Errorf("not JSON: %w", err)
}

// zoneReader gathers polygons. Its methods take the path of what they read,
// such as "features[2].geometry.", for their errors.
type zoneReader struct {
	polygons     []polygon
	vertices     int
	skippedTypes []string
}

func (r *zoneReader) readObject(object *geoObject, path string, depth int) error {
	if object == nil { // a feature may have no geometry
		return nil
	}
	if depth > maxNesting {
		return fmt.Errorf("collections are nested too deeply: more than %d levels", maxNesting)
	}
	switch object.Type {
	case "FeatureCollection":
		return r.readCollection(object.Features, path+"features", depth)
	case "GeometryCollection":
		return r.readCollection(object.Geometries, path+"geometries", depth)
	case "Feature":
		return r.readObject(object.Geometry, path+"geometry.", depth+1)
	case "Polygon":
		var rings geoPolygon
		if json.Unmarshal(object.Coordinates, &rings) != nil {
			return fmt.Errorf("%scoordinates: a Polygon needs numbers in the form [[[longitude, latitude], ...]]", path)
		}
		return r.readPolygon(rings, path+"coordinates")
	case "MultiPolygon":
		return r.readMultiPolygon(object.Coordinates, path+"coordinates")
	case "Point", "MultiPoint", "LineString", "MultiLineString":
		if !slices.Contains(r.skippedTypes, object.Type) {
			r.skippedTypes = append(r.skippedTypes, object.Type)
		}
		return nil
	default:
		return fmt.Errorf("not GeoJSON: %stype is %.40q; expected Polygon, MultiPolygon, GeometryCollection, Feature or FeatureCollection",
			path, object.Type)
	}
}

func (r *zoneReader) readCollection(objects []*geoObject, path string, depth int) error {
	for i, object := range objects {
		if err := r.readObject(object, fmt.Sprintf("%s[%d].", path, i), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (r *zoneReader) readMultiPolygon(coordinates json.RawMessage, path string) error {
	var polygons []geoPolygon
	if json.Unmarshal(coordinates, &polygons) != nil {
		return fmt.Errorf("%s: a MultiPolygon needs numbers in the form [[[[longitude, latitude], ...]]]", path)
	}
	for i, rings := range polygons {
		if err := r.readPolygon(rings, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *zoneReader) readPolygon(positions geoPolygon, path string) error {
	if len(positions) == 0 { // RFC 7946 allows an empty geometry
		return nil
	}
	rings := make([]ring, len(positions))
	for i := range positions {
		vertices, err := r.readRing(positions[i], fmt.Sprintf("%s[%d]", path, i))
		if err != nil {
			return err
		}
		rings[i] = newRing(vertices)
	}
	r.polygons = append(r.polygons, polygon{outline: rings[0], holes: rings[1:]})
	return nil
}

func (r *zoneReader) readRing(positions geoRing, path string) (orb.Ring, error) {
	if len(positions) < 4 {
		return nil, fmt.Errorf("%s: a ring needs at least 4 positions, the last repeating the first, and this has %d", path, len(positions))
	}
	r.vertices += len(positions)
	if r.vertices > maxVertices {
		return nil, fmt.Errorf("more than %d vertices: simplify the boundary", maxVertices)
	}
	vertices := make(orb.Ring, len(positions))
	for i, position := range positions {
		vertex, err := readPosition(position)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", path, i, err)
		}
		vertices[i] = vertex
	}
	if !vertices.Closed() {
		return nil, fmt.Errorf("%s: the ring is not closed: its last position must repeat its first", path)
	}
	return vertices, nil
}

func readPosition(position geoPosition) (orb.Point, error) {
	if len(position) < 2 || position[0] == nil || position[1] == nil {
		return orb.Point{}, errors.New("a position needs two numbers, [longitude, latitude]")
	}
	lng, lat := *position[0], *position[1]
	if (Point{Lat: lat, Lng: lng}).Check() == nil {
		return orb.Point{lng, lat}, nil
	}
	advice := "longitude comes first (-180 to 180), then latitude (-90 to 90)"
	if max(math.Abs(lng), math.Abs(lat)) > 360 {
		advice += "; these look like projected metres, so export the file in WGS 84 (EPSG:4326)"
	}
	return orb.Point{}, fmt.Errorf("[%.10g, %.10g] is out of range: %s", lng, lat, advice)
}
