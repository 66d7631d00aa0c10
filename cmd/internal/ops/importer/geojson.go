package importer

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// feature is a GeoJSON feature. Its own id is not read, because many tools fill that with the row's number.
type feature struct {
	Properties jsontext.Value `json:"properties"`
	Geometry   struct {
		Type        string           `json:"type"`
		Coordinates []jsontext.Value `json:"coordinates"`
	} `json:"geometry"`
}

func readFeatures(text []byte, s *schema) ([]*row, error) {
	var document struct {
		Type     string           `json:"type"`
		Features []jsontext.Value `json:"features"`
	}
	if jsontext.Value(text).Kind() == '{' {
		if err := decodeDocument(text, &document); err != nil {
			return nil, err
		}
	}
	switch {
	case strings.EqualFold(document.Type, "Feature"):
		document.Features = []jsontext.Value{text}
	case document.Features == nil:
		return nil, errors.New(`this is JSON, but not a GeoJSON FeatureCollection: it has no "features"`)
	case len(document.Features) > maxRows:
		return nil, errTooManyRows
	}
	rows := make([]*row, len(document.Features))
	for i, value := range document.Features {
		rows[i] = newRow("feature", i+1)
		rows[i].setFeature(value, s)
	}
	return rows, nil
}

func (r *row) setFeature(value jsontext.Value, s *schema) {
	var f feature
	if err := decodeDocument(value, &f); err != nil {
		r.fail("%v", err)
	}
	r.setMembers(f.Properties, s)
	switch g := f.Geometry; {
	case g.Type == "":
		r.fail("geometry: is required")
	case !strings.EqualFold(g.Type, "Point"):
		r.fail("geometry: must be a Point, not a %.40s; export each place's centre", g.Type)
	case len(g.Coordinates) < 2:
		r.fail("geometry: the coordinates must be [longitude, latitude]")
	default:
		r.cells["lng"] = cellOf(g.Coordinates[0], "")
		r.cells["lat"] = cellOf(g.Coordinates[1], "")
	}
}
