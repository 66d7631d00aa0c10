package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
)

// callsAtOnce lets a cell commit writes in batches, and leaves it room for orders.
const callsAtOnce = 8

// RestaurantOptions says what to load, and how.
type RestaurantOptions struct {
	Path              string
	Layout            Layout
	City              string // if set, the rows of other cities are skipped
	CloseUnknownHours bool
	DryRun            bool
	// Progress is called after each step, with the total number of steps. Calls may overlap.
	Progress func(steps int)
}

// Restaurants loads each good row of a file into the city that it lies in. If the work is
// cut short, the report of what was done comes with the error.
func Restaurants(ctx context.Context, router *client.Caller, options RestaurantOptions) (*RestaurantReport, error) {
	file, err := readFile(options.Path)
	if err != nil {
		return nil, err
	}
	columns := restaurantSchema()
	places, err := readTable(file, columns, options.Layout, readPlaces)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Path, err)
	}
	rows := places.rows
	cities, err := fetchCityAreas(router)
	if err != nil {
		return nil, err
	}
	if options.City != "" && !slices.Contains(cities.ids(), options.City) {
		return nil, fmt.Errorf("there is no city %q, only %s", options.City, strings.Join(cities.ids(), ", "))
	}
	report := &RestaurantReport{DryRun: options.DryRun, Rows: len(rows), IgnoredColumns: columns.ignoredTitles()}
	entries := place(rows, cities, options, report)
	err = load(ctx, router, entries, options)
	report.count(entries)
	report.Bad = badRows(rows)
	return report, err
}

// place returns the rows that lie in a wanted city, and reports those that lie elsewhere.
func place(rows []*row, cities cityAreas, options RestaurantOptions, report *RestaurantReport) []*entry {
	var entries []*entry
	for _, r := range rows {
		at, err := api.ParseLocation(degrees(r.text("lat")), degrees(r.text("lng")))
		if err != nil {
			r.fail("%s", causeOf(err))
		}
		point := geoindex.Point{Lat: at.Lat, Lng: at.Lng}
		if r.cause != "" {
			continue
		}
		switch city := cities.around(point); {
		case city == "":
			report.Outside = append(report.Outside, r.note(cities.whyOutside(point)))
		case options.City != "" && city != options.City:
			report.Skipped++
		default:
			e := &entry{row: r, city: city, point: point}
			e.proposeID(cities.ids())
			e.readHours(options.CloseUnknownHours)
			entries = append(entries, e)
		}
	}
	return entries
}

// load decides every id before it writes anything, so that no id depends on the order of the rows.
func load(ctx context.Context, router *client.Caller, entries []*entry, options RestaurantOptions) error {
	advance := func() { options.Progress(2 * len(entries)) }
	contested := contestedIDs(entries)
	if err := eachGood(ctx, entries, advance, func(e *entry) error { return e.identify(router, contested[e.id]) }); err != nil {
		return err
	}
	failRepeats(entries)
	return eachGood(ctx, entries, advance, func(e *entry) error { return e.save(router, options.DryRun) })
}

func eachGood(ctx context.Context, entries []*entry, advance func(), step func(*entry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for _, e := range entries {
		group.Go(func() error {
			defer advance()
			if e.cause != "" || ctx.Err() != nil {
				return ctx.Err()
			}
			if err := step(e); err != nil {
				return fmt.Errorf("stopped at %s, and it is safe to run again: %w", e.place, err)
			}
			return nil
		})
	}
	return group.Wait()
}
