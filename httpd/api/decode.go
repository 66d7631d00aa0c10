package api

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// Decode reads a request's body strictly. An empty body is an object without fields.
func Decode(body []byte, into any) error {
	if err := json.Unmarshal(JSONText(body), into, json.RejectUnknownMembers(true)); err != nil {
		return refusal.OfJSON(err)
	}
	return nil
}

// JSONText is a body without the byte-order mark that an editor may have saved with it.
func JSONText(body []byte) []byte {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) == 0 {
		return []byte("{}")
	}
	return body
}

// Point is a position in a request. Its fields are pointers because 0 is a real place.
type Point struct {
	Lat *float64 `json:"lat"`
	Lng *float64 `json:"lng"`
}

// At makes a Point.
func At(lat, lng float64) Point { return Point{Lat: &lat, Lng: &lng} }

// Location checks the point. prefix stands before the fields' names in a refusal.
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
