package geoindex

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func kmlRing(boundary, coordinates string) string {
	return "<" + boundary + "><LinearRing><coordinates>" + coordinates + "</coordinates></LinearRing></" + boundary + ">"
}

func kmlWith(outline string) string {
	return "<kml>\n<Polygon>" + kmlRing("outerBoundaryIs", outline) + "</Polygon></kml>"
}

func TestKMLAsMapsSaveIt(t *testing.T) {
	document := `<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><name>Zones</name>
		<Placemark><Point><coordinates>50,50,0</coordinates></Point></Placemark>
		<Placemark><MultiGeometry><Polygon>` +
		kmlRing("outerBoundaryIs", "\r\n 0,0,0\r\n 4,0,0\r\n 4,4,0\r\n 0,0,0\r\n") + kmlRing("innerBoundaryIs", "2,1 3,1 3,2 2,1") +
		`</Polygon><Polygon>` + kmlRing("outerBoundaryIs", "7, 7 8, 7 8, 8") + `</Polygon></MultiGeometry></Placemark></Folder></Document></kml>`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + document)
	var kmz bytes.Buffer
	archive := zip.NewWriter(&kmz)
	member, _ := archive.Create("doc.kml")
	_, _ = member.Write([]byte(document))
	_ = archive.Close()
	for name, file := range map[string]string{
		"plain":   document,
		"BOM":     "\ufeff" + document,
		"UTF-16":  utf16,
		"Latin-1": `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.Replace(document, "Zones", "Caf\xe9", 1),
		"KMZ":     kmz.String(),
	} {
		const want = `{"coordinates":[[[[0,0],[4,0],[4,4],[0,0]],[[2,1],[3,1],[3,2],[2,1]]],[[[7,7],[8,7],[8,8],[7,7]]]],"type":"MultiPolygon"}`
		if got, err := AsGeoJSON([]byte(file)); string(got) != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestKMLIsRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		kmlWith("0,0 1,1 0,0"):           "line 2, polygon 1: a ring needs at least 3 corners",
		kmlWith("0,0 1,x 1,1"):           `"1,x" is not longitude,latitude`,
		kmlWith("77,5,12,9 1,0 1,1"):     `"77,5,12,9" is not longitude,latitude`,
		kmlWith("34,-118 35,-118 35,-1"): "longitude comes first",
		kmlWith("NaN,0 1,0 1,1"):         "out of range",
		"<kml><NetworkLink/></kml>":      "no polygon",
		"<kml><Polygon></kml>":           "not KML",
		"PK\x03\x04":                     "not KMZ",
	} {
		if _, err := ParseZone([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", file, err, want)
		}
	}
}
