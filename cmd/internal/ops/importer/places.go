package importer

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// readPlaces reads restaurants from GeoJSON, from Overpass's JSON, or from a list of objects.
func readPlaces(text []byte, s *schema) ([]*row, error) {
	var document struct {
		Type        string           `json:"type"`
		Features    []jsontext.Value `json:"features"`
		Restaurants []jsontext.Value `json:"restaurants"`
		Elements    []jsontext.Value `json:"elements"`
	}
	var into any = &document
	if jsontext.Value(text).Kind() == '[' {
		into = &document.Restaurants
	}
	if err := decodeDocument(text, into); err != nil {
		return nil, err
	}
	switch {
	case strings.EqualFold(document.Type, "Feature"):
		return rowsOfList("feature", []jsontext.Value{text}, s, (*row).setFeature)
	case document.Features != nil:
		return rowsOfList("feature", document.Features, s, (*row).setFeature)
	case document.Restaurants != nil:
		return rowsOfList("item", document.Restaurants, s, (*row).setPlace)
	case document.Elements != nil:
		return readOverpass(text, s)
	default:
		return nil, errors.New(`this is JSON, but not a list, and it has neither GeoJSON's "features" nor Overpass's "elements"`)
	}
}

func rowsOfList(noun string, list []jsontext.Value, s *schema, fill func(*row, jsontext.Value, *schema)) ([]*row, error) {
	if len(list) > maxRows {
		return nil, errTooManyRows
	}
	rows := make([]*row, len(list))
	for i, value := range list {
		rows[i] = newRow(noun, i+1)
		fill(rows[i], value, s)
	}
	return rows, nil
}

// setPlace fills the row from a member of a plain list, which may be a feature too.
func (r *row) setPlace(value jsontext.Value, s *schema) {
	var object struct {
		Type     any            `json:"type"`
		Location jsontext.Value `json:"location"`
	}
	if decodeDocument(value, &object) == nil && object.Type == "Feature" {
		r.setFeature(value, s)
		return
	}
	r.setMembers(value, s)
	if object.Location.Kind() == '{' && !r.has("lat") {
		location := newRow("", 0)
		location.setMembers(object.Location, s)
		r.inherit(location, "lat", "lng")
		delete(s.ignored, "location")
	}
}
