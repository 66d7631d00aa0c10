package deploy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestABoundaryInKMLReachesTheHostsAsGeoJSON(t *testing.T) {
	o := newOffice(t)
	o.input("blr.kml", "<kml><Polygon><outerBoundaryIs><LinearRing><coordinates>77,12 78,12 78,13 77,12</coordinates>"+
		"</LinearRing></outerBoundaryIs></Polygon></kml>")
	city := o.input("kml.toml", "id = 'blr'\nnumber = 1\nname = 'B'\ncurrency = 'INR'\ntimezone = 'UTC'\nboundary = 'blr.kml'\n")
	contains(t, o.init(Options{CityFile: city}), "latitude 12 to 13, and longitude 77 to 78")
	contains(t, o.read("blr-1/blr.geojson"), `[[[[77,12],[78,12],[78,13],[77,12]]]]`)
}

func TestABoundaryThatCrossesItselfIsRefusedUnlessItIsDeployed(t *testing.T) {
	const bowTie = `{"type":"Polygon","coordinates":[[[77,12],[78,13],[78,12],[77,13],[77,12]]]}`
	o := newOffice(t)
	o.init(Options{})
	o.input("blr.geojson", bowTie)
	o.refuses(Options{}, "blr.geojson", "crosses itself at latitude 12.5, longitude 77.5")

	must(t, os.WriteFile(filepath.Join(o.dir, routerDir, "blr.geojson"), []byte(bowTie), 0o600))
	o.init(Options{Renew: true})
	equal(t, "the node's boundary", string(o.node("blr-1").City.BoundaryGeoJSON), bowTie)
}
