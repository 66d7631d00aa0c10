package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"tiffin/cmd/internal/ops/importer"
)

type importCommand struct {
	Restaurants importRestaurantsCommand `cmd:"" help:"Load restaurants from CSV, .xlsx or JSON, each into the city that it lies in."`
	Menu        importMenuCommand        `cmd:"" help:"Publish a restaurant's menu from CSV, .xlsx or JSON."`
	Zone        importZoneCommand        `cmd:"" help:"Set a restaurant's delivery zone from KML or GeoJSON."`
}

type importFlags struct {
	remote
	DryRun bool `help:"Check the file and say what would change, without changing it. Needs no token."`
	JSON   bool `help:"Report as JSON."`
}

// Validate is called by the parser.
func (f *importFlags) Validate() error {
	if f.DryRun {
		return f.connect()
	}
	return f.remote.Validate()
}

type layoutFlags struct {
	Columns map[string]string `name:"map" mapsep:"," placeholder:"FIELD=TITLE,..." help:"The file's own titles, as in name=Artikel."`
	Sheet   string            `placeholder:"NAME" help:"The sheet to read, if a workbook has several that fit."`
}

type importRestaurantsCommand struct {
	File string `arg:"" help:"A CSV, .xlsx or GeoJSON file, Overpass's JSON, or a JSON list."`
	importFlags
	layoutFlags
	City              string `placeholder:"ID" help:"Load only the rows that lie in this city."`
	CloseUnknownHours bool   `help:"Load a restaurant whose opening hours are not understood as closed, instead of refusing it."`
}

// Run loads the good rows, and then fails if any row was bad.
func (c *importRestaurantsCommand) Run(ctx context.Context) error {
	bar := newSpinner("Importing")
	var sized sync.Once
	report, err := importer.Restaurants(ctx, c.caller, importer.RestaurantOptions{
		Path:              c.File,
		Layout:            importer.Layout(c.layoutFlags),
		City:              c.City,
		CloseUnknownHours: c.CloseUnknownHours,
		DryRun:            c.DryRun,
		Progress: func(steps int) {
			sized.Do(func() { bar.ChangeMax(steps) })
			_ = bar.Add(1)
		},
	})
	_ = bar.Finish()
	if report == nil {
		return err
	}
	return cmp.Or(printReport(report, c.JSON), err, failIfAny(report.Bad))
}

type importMenuCommand struct {
	File       string `arg:"" help:"A CSV, .xlsx or JSON file, or an export from Square, Clover, Shopify or WooCommerce."`
	Restaurant string `required:"" placeholder:"ID" help:"Whose menu it is, such as blr.dosa-corner."`
	importFlags
	layoutFlags
	Prices   string `enum:",decimal,minor" default:"" placeholder:"UNIT" help:"The unit of the file's prices: decimal or minor."`
	Tax      string `placeholder:"PERCENT" help:"The tax rate of the items to which the file gives none."`
	Location string `placeholder:"NAME" help:"The location whose items and prices to take from Square's export."`
}

// Help adds detail to --help.
func (c *importMenuCommand) Help() string {
	return "In euros, the price 895 is 895.00 with --prices decimal, and 8.95 with --prices minor. " +
		"A JSON file whose prices are whole numbers needs one or the other."
}

// Run publishes the menu, unless any row is bad.
func (c *importMenuCommand) Run() error {
	spinner := newSpinner("Importing")
	report, err := importer.Menu(c.caller, importer.MenuOptions{
		Path:        c.File,
		Restaurant:  c.Restaurant,
		DryRun:      c.DryRun,
		ReadOptions: importer.ReadOptions{Layout: importer.Layout(c.layoutFlags), Prices: c.Prices, Tax: c.Tax, Location: c.Location},
	})
	_ = spinner.Finish()
	if err != nil {
		return err
	}
	return cmp.Or(printReport(report, c.JSON), failIfAny(report.Bad))
}

type importZoneCommand struct {
	File       string `arg:"" help:"A KML, KMZ or GeoJSON file."`
	Restaurant string `required:"" placeholder:"ID" help:"Whose zone it is, such as blr.dosa-corner."`
	importFlags
}

// Run saves the zone.
func (c *importZoneCommand) Run() error {
	report, err := importer.Zone(c.caller, importer.ZoneOptions{Path: c.File, Restaurant: c.Restaurant, DryRun: c.DryRun})
	if err != nil {
		return err
	}
	return printReport(report, c.JSON)
}

func failIfAny(bad []importer.Note) error {
	if len(bad) == 0 {
		return nil
	}
	return fmt.Errorf("bad rows: %d, the first at %s: %s", len(bad), bad[0].Where, bad[0].Cause)
}
