package importer

import (
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
)

// ZoneOptions says whose delivery zone a file holds.
type ZoneOptions struct {
	Path       string
	Restaurant string
	DryRun     bool
}

// ZoneReport is the outcome of loading a zone.
type ZoneReport struct {
	DryRun     bool    `json:"dryRun"`
	Restaurant string  `json:"restaurantId"`
	Changed    bool    `json:"changed"`
	South      float64 `json:"south"`
	West       float64 `json:"west"`
	North      float64 `json:"north"`
	East       float64 `json:"east"`
	// False if the restaurant lies outside its own zone, which may mean that latitude and longitude are swapped.
	HoldsRestaurant bool `json:"holdsRestaurant"`
}

// Zone makes the polygons in a file a restaurant's delivery zone.
func Zone(router *client.Caller, options ZoneOptions) (*ZoneReport, error) {
	file, err := readFile(options.Path)
	if err != nil {
		return nil, err
	}
	geoJSON, zone, err := readZone(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Path, err)
	}
	restaurant, err := fetchRestaurant(router, options.Restaurant)
	if err != nil {
		return nil, fmt.Errorf("find the restaurant: %w", err)
	}
	if restaurant == nil {
		return nil, fmt.Errorf("there is no restaurant %q", options.Restaurant)
	}
	if restaurant.Retired {
		return nil, fmt.Errorf("%s has been retired", options.Restaurant)
	}
	before, _ := restaurant.Profile()
	restaurant.Zone = geoJSON
	after, err := restaurant.Profile()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", options.Path, causeOf(err))
	}
	southWest, northEast := zone.Bounds()
	report := &ZoneReport{
		DryRun:          options.DryRun,
		Restaurant:      options.Restaurant,
		Changed:         !reflect.DeepEqual(before, after),
		South:           southWest.Lat,
		West:            southWest.Lng,
		North:           northEast.Lat,
		East:            northEast.Lng,
		HoldsRestaurant: zone.Contains(pointOf(restaurant)),
	}
	if report.Changed && !options.DryRun {
		if err := router.PutRestaurant(options.Restaurant, restaurant.RestaurantBody); err != nil {
			return nil, fmt.Errorf("save the zone: %w", err)
		}
	}
	return report, nil
}

// Print writes the report for a person to read.
func (r *ZoneReport) Print(w io.Writer) error {
	fmt.Fprintf(w, "The zone of %s spans latitude %g to %g, and longitude %g to %g.\n", r.Restaurant, r.South, r.North, r.West, r.East)
	if !r.HoldsRestaurant {
		fmt.Fprintln(w, "The restaurant itself lies outside it.")
	}
	verdict := "Saved."
	if !r.Changed {
		verdict = "Nothing changed."
	} else if r.DryRun {
		verdict = "This was a dry run, so nothing changed."
	}
	_, err := fmt.Fprintln(w, verdict)
	return err
}

// readZone reads GeoJSON, KML or KMZ, and refuses a polygon that crosses itself.
func readZone(file []byte) (jsontext.Value, *geoindex.Zone, error) {
	if len(file) > maxFileBytes {
		return nil, nil, errTooLarge
	}
	geoJSON, err := geoindex.AsGeoJSON(file)
	if err != nil {
		return nil, nil, err
	}
	zone, err := geoindex.ParseZone(geoJSON)
	if err != nil {
		return nil, nil, err
	}
	return geoJSON, zone, zone.CheckCrossings()
}

// zoneOf returns the zone that a row's cell holds, or nil.
func zoneOf(r *row) jsontext.Value {
	text := r.cells["zone"].text
	if text == "" {
		return nil
	}
	// Many lists have a column of this name for a district.
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "<") {
		r.notice("its zone is not read, since %.40q is neither GeoJSON nor KML; tiffin import zone loads one from a file", text)
		return nil
	}
	geoJSON, _, err := readZone([]byte(text))
	r.check("zone", err)
	return geoJSON
}
