package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"tiffin/cmd/internal/ops/importer"
)

type importCommand struct {
	Restaurants importRestaurantsCommand `cmd:"" help:"Load restaurants from CSV or GeoJSON, each into the city that it lies in."`
	Menu        importMenuCommand        `cmd:"" help:"Publish a restaurant's menu from CSV or JSON."`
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

type importRestaurantsCommand struct {
	File string `arg:"" help:"A CSV or GeoJSON file."`
	importFlags
	City              string `placeholder:"ID" help:"Load only the rows that lie in this city."`
	CloseUnknownHours bool   `help:"Load a restaurant whose opening hours are not understood as closed, instead of refusing it."`
}

// Run loads the good rows, and then fails if any row was bad.
func (c *importRestaurantsCommand) Run(ctx context.Context) error {
	bar := newSpinner("Importing")
	var sized sync.Once
	report, err := importer.Restaurants(ctx, c.caller, importer.RestaurantOptions{
		Path: c.File, City: c.City, CloseUnknownHours: c.CloseUnknownHours, DryRun: c.DryRun,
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
	File       string `arg:"" help:"A CSV or JSON file."`
	Restaurant string `required:"" placeholder:"ID" help:"Whose menu it is, such as blr.dosa-corner."`
	importFlags
	Prices string `enum:",decimal,minor" default:"" placeholder:"UNIT" help:"The unit of the file's prices: decimal or minor."`
}

// Help adds detail to --help.
func (c *importMenuCommand) Help() string {
	return "In euros, the price 895 is 895.00 with --prices decimal, and 8.95 with --prices minor. " +
		"A JSON file whose prices are whole numbers needs one or the other."
}

// Run publishes the menu, unless any row is bad.
func (c *importMenuCommand) Run() error {
	spinner := newSpinner("Importing")
	report, err := importer.Menu(c.caller, importer.MenuOptions{Path: c.File, Restaurant: c.Restaurant, Prices: c.Prices, DryRun: c.DryRun})
	_ = spinner.Finish()
	if err != nil {
		return err
	}
	return cmp.Or(printReport(report, c.JSON), failIfAny(report.Bad))
}

func failIfAny(bad []importer.Note) error {
	if len(bad) == 0 {
		return nil
	}
	return fmt.Errorf("bad rows: %d, the first at %s: %s", len(bad), bad[0].Where, bad[0].Cause)
}
