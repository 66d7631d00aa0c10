package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/paulmach/orb"
)

// element is a node, a way or a relation in Overpass's JSON, or a member of a relation.
// Which fields say where it is depends on the query's "out".
type element struct {
	Type string         `json:"type"`
	ID   int64          `json:"id"`
	Ref  int64          `json:"ref"` // a member's id
	Tags jsontext.Value `json:"tags"`

	Lat      *float64  `json:"lat"`
	Lon      *float64  `json:"lon"`
	Center   *element  `json:"center"`
	Geometry []element `json:"geometry"`
	Nodes    []int64   `json:"nodes"`
	Members  []element `json:"members"`
	Bounds   *struct {
		MinLat, MinLon, MaxLat, MaxLon float64
	} `json:"bounds"`
}

// elements finds an element by a name such as "node/41".
type elements map[string]*element

func osmID(kind string, id int64) string { return fmt.Sprintf("%s/%d", kind, id) }

func readOverpass(text []byte, s *schema) ([]*row, error) {
	var answer struct {
		Remark   string    `json:"remark"`
		Elements []element `json:"elements"`
	}
	if err := decodeDocument(text, &answer); err != nil {
		return nil, err
	}
	if strings.Contains(answer.Remark, "error") {
		return nil, fmt.Errorf("the answer from Overpass is not complete: %.200s", answer.Remark)
	}
	all := elements{}
	isPart := map[string]bool{}
	for i, e := range answer.Elements {
		all[osmID(e.Type, e.ID)] = &answer.Elements[i]
		for _, part := range e.parts() {
			isPart[part] = true
		}
	}
	var rows []*row
	for i, e := range answer.Elements {
		id := osmID(e.Type, e.ID)
		if len(e.Tags) == 0 || e.Type == "count" {
			continue
		}
		r := newRow("element", i+1)
		r.setMembers(e.Tags, s)
		if isPart[id] && !r.has("name") { // such as a building's entrance
			continue
		}
		if !r.has("id") {
			r.replace("id", id)
		}
		if points := all.pointsOf(&e); len(points) > 0 {
			r.setCentre([]shape{{Bound: points.Bound(), isArea: true}})
		} else {
			r.fail(`it has no position; end the query with "out center"`)
		}
		rows = append(rows, r)
	}
	if len(rows) > maxRows {
		return nil, errTooManyRows
	}
	return rows, nil
}

// parts names a way's nodes, or a relation's nodes and ways.
func (e *element) parts() []string {
	var parts []string
	for _, node := range e.Nodes {
		parts = append(parts, osmID("node", node))
	}
	for _, member := range e.Members {
		if member.Type != "relation" {
			parts = append(parts, osmID(member.Type, member.Ref))
		}
	}
	return parts
}

// pointsOf returns the points that an element gives, or else those of its parts.
func (all elements) pointsOf(e *element) orb.MultiPoint {
	points := e.ownPoints()
	if len(points) > 0 {
		return points
	}
	for _, id := range e.parts() {
		part := all[id]
		if part == nil {
			continue
		}
		points = append(points, part.ownPoints()...)
		for _, node := range part.Nodes {
			points = append(points, all[osmID("node", node)].ownPoints()...)
		}
	}
	return points
}

func (e *element) ownPoints() orb.MultiPoint {
	switch {
	case e == nil:
		return nil
	case e.Lat != nil && e.Lon != nil:
		return orb.MultiPoint{{*e.Lon, *e.Lat}}
	case e.Center != nil:
		return e.Center.ownPoints()
	case e.Bounds != nil:
		return orb.MultiPoint{{e.Bounds.MinLon, e.Bounds.MinLat}, {e.Bounds.MaxLon, e.Bounds.MaxLat}}
	}
	var points orb.MultiPoint
	for _, part := range slices.Concat(e.Geometry, e.Members) {
		points = append(points, part.ownPoints()...)
	}
	return points
}
