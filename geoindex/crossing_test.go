package geoindex

import (
	"strings"
	"testing"
)

func TestAPolygonThatCrossesItselfIsRefusedWithThePlace(t *testing.T) {
	const box = `[[0,0],[4,0],[4,4],[0,4],[0,0]]`
	for name, c := range map[string]struct{ rings, place string }{
		"a bow tie":                       {`[[0,0],[4,2],[4,0],[0,2],[0,0]]`, "latitude 1, longitude 2"},
		"through a vertex of both":        {`[[0,0],[2,1],[4,2],[4,0],[2,1],[0,2],[0,0]]`, "latitude 1, longitude 2"},
		"through a vertex of one":         {`[[2,1],[4,2],[4,0],[0,2],[0,0],[2,1]]`, "latitude 1, longitude 2"},
		"a hole that leaves its outline":  {box + `,[[3,1],[5,1],[4,3],[3,1]]`, "latitude 1, longitude 4"},
		"a box":                           {box, ""},
		"repeated and straight vertices":  {`[[0,0],[0,0],[2,0],[4,0],[4,4],[4,4],[0,0],[0,0]]`, ""},
		"two loops that touch":            {`[[0,0],[2,1],[4,0],[4,2],[2,1],[0,2],[0,0]]`, ""},
		"a hole that touches its outline": {`[[0,0],[0.9,0.3],[0,4],[0,0]],[[0.3,0.1],[0.3,1],[0.1,1],[0.3,0.1]]`, ""},
		"one point":                       {`[[1,1],[1,1],[1,1],[1,1]]`, ""},
	} {
		err := mustParse(t, polygonOf(c.rings)).CheckCrossings()
		if (err == nil) != (c.place == "") || err != nil && !strings.HasSuffix(err.Error(), "crosses itself at "+c.place) {
			t.Errorf("%s: got %v, want %q", name, err, c.place)
		}
	}
}
