package api

import (
	"bytes"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// Decode reads a request's body strictly. An empty body is an object without fields.
func Decode(body []byte, into any) error {
	text := JSONText(body)
	if err := checkLists(text, reflect.TypeOf(into)); err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, json.RejectUnknownMembers(true)); err != nil {
		return refusal.OfJSON(err)
	}
	return nil
}

// JSONText returns a body without the byte-order mark that an editor may have saved with it. An empty body becomes {}.
func JSONText(body []byte) []byte {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 {
		return []byte("{}")
	}
	return body
}

// Point is a place, in degrees.
//
// Its fields are pointers because 0 is a real latitude and longitude.
type Point struct {
	Lat *float64 `json:"lat" jsonschema:"required,minimum=-90,maximum=90"`
	Lng *float64 `json:"lng" jsonschema:"required,minimum=-180,maximum=180"`
}

// At makes a Point.
func At(lat, lng float64) Point { return Point{Lat: &lat, Lng: &lng} }

// Location checks the point and converts it. In a refusal, prefix is put before the name of the field.
func (p Point) Location(prefix string) (catalog.Location, error) {
	switch {
	case p.Lat == nil:
		return catalog.Location{}, missing(prefix + "lat")
	case p.Lng == nil:
		return catalog.Location{}, missing(prefix + "lng")
	}
	var c refusal.Checker
	location := catalog.Location{Lat: *p.Lat, Lng: *p.Lng}
	location.Check(&c, prefix)
	return location, c.Err()
}

// ParseLocation reads the query parameters lat and lng.
func ParseLocation(lat, lng string) (catalog.Location, error) {
	var c refusal.Checker
	degrees := func(field, text string) float64 {
		value, err := strconv.ParseFloat(text, 64)
		if text == "" {
			c.Fail(field, "is required")
		} else if err != nil {
			c.Fail(field, "must be a number of degrees such as 12.97, not %.40q", text)
		}
		return value
	}
	location := catalog.Location{Lat: degrees("lat", lat), Lng: degrees("lng", lng)}
	location.Check(&c, "")
	return location, c.Err()
}

func missing(field string) error {
	return refusal.New(refusal.InvalidRequest, "%s: is required", field)
}
