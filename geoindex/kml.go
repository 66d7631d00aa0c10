package geoindex

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxKMLBytes = 32 << 20

// AsGeoJSON returns the polygons of a KML or KMZ file as a MultiPolygon. It returns any other file as it is, in UTF-8.
func AsGeoJSON(file []byte) (text []byte, err error) {
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		file, err = unpackKMZ(file)
		if err != nil {
			return nil, fmt.Errorf("not KMZ: %w", err)
		}
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, fmt.Errorf("not text: %w", err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return text, nil
	}
	polygons, err := readKML(text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"type": "MultiPolygon", "coordinates": polygons})
}

// unpackKMZ returns the archive's first KML file, which is its main one.
func unpackKMZ(file []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	for _, member := range archive.File {
		if !strings.EqualFold(path.Ext(member.Name), ".kml") {
			continue
		}
		// The reader fails if a member is longer than it says.
		if member.UncompressedSize64 > maxKMLBytes {
			return nil, fmt.Errorf("%.60q is larger than %d MiB", member.Name, maxKMLBytes>>20)
		}
		content, err := member.Open()
		if err != nil {
			return nil, err
		}
		return io.ReadAll(content)
	}
	return nil, errors.New("the archive has no .kml file")
}

type kmlPolygon struct {
	Outline string   `xml:"outerBoundaryIs>LinearRing>coordinates"`
	Holes   []string `xml:"innerBoundaryIs>LinearRing>coordinates"`
}

// readKML returns every polygon, in whatever folder or placemark, and passes over pins and lines.
func readKML(text []byte) (orb.MultiPolygon, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // it had a byte-order mark, and is UTF-8 by now
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	var polygons orb.MultiPolygon
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("not KML: %w", err)
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "Polygon" {
			continue
		}
		line, _ := decoder.InputPos()
		var drawn kmlPolygon
		if err := decoder.DecodeElement(&drawn, &start); err != nil {
			return nil, fmt.Errorf("not KML: %w", err)
		}
		rings, err := drawn.rings()
		if err != nil {
			return nil, fmt.Errorf("line %d, polygon %d: %w", line, len(polygons)+1, err)
		}
		polygons = append(polygons, rings)
	}
	if len(polygons) == 0 {
		return nil, errors.New("no polygon: a zone in KML needs a Polygon, and not only pins, lines or a link to a map")
	}
	return polygons, nil
}

func (p kmlPolygon) rings() (orb.Polygon, error) {
	var rings orb.Polygon
	for _, coordinates := range append([]string{p.Outline}, p.Holes...) {
		vertices, err := readKMLRing(coordinates)
		if err != nil {
			return nil, err
		}
		rings = append(rings, vertices)
	}
	return rings, nil
}

var spacedComma = regexp.MustCompile(`\s*,\s*`)

// readKMLRing closes a ring that was left open, as Google Earth does.
func readKMLRing(coordinates string) (orb.Ring, error) {
	var vertices orb.Ring
	for tuple := range strings.FieldsSeq(spacedComma.ReplaceAllString(coordinates, ",")) {
		vertex, err := readKMLPosition(tuple)
		if err != nil {
			return nil, err
		}
		vertices = append(vertices, vertex)
	}
	if len(vertices) > 0 && vertices[0] != vertices[len(vertices)-1] {
		vertices = append(vertices, vertices[0])
	}
	if len(vertices) < 4 {
		return nil, errors.New("a ring needs at least 3 corners")
	}
	return vertices, nil
}

func readKMLPosition(tuple string) (orb.Point, error) {
	malformed := fmt.Errorf("%.60q is not longitude,latitude or longitude,latitude,altitude", tuple)
	numbers := strings.Split(tuple, ",")
	if len(numbers) < 2 || len(numbers) > 3 {
		return orb.Point{}, malformed
	}
	lng, lngErr := strconv.ParseFloat(numbers[0], 64)
	lat, latErr := strconv.ParseFloat(numbers[1], 64)
	if lngErr != nil || latErr != nil {
		return orb.Point{}, malformed
	}
	return readPosition(geoPosition{&lng, &lat})
}
