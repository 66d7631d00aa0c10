package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"tiffin/cmd/internal/reconcile"
	"tiffin/configs"
)

type reconcileCommand struct {
	Config string `required:"" placeholder:"FILE" help:"The TOML file of any of the city's nodes, for its members and keys."`
	Since  day    `placeholder:"YYYY-MM-DD" help:"Compare only orders from this day on, in the city's time zone."`
	JSON   bool   `help:"Report as JSON."`
}

// day is a date as a flag gives it.
type day time.Time

// UnmarshalText is called by the parser.
func (d *day) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("2006-1-2", string(text))
	if err != nil {
		return fmt.Errorf("must be a date such as 2030-01-31, not %q", text)
	}
	*d = day(parsed)
	return nil
}

// Run fails if there is any difference.
func (c *reconcileCommand) Run(ctx context.Context) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	spinner := newSpinner("Reading payments", progressbar.OptionShowCount())
	options := reconcile.Options{Config: config, Progress: func() { _ = spinner.Add(1) }}
	if since := time.Time(c.Since); !since.IsZero() {
		options.Since = config.City.StartOf(since)
	}
	report, err := reconcile.Run(ctx, options)
	_ = spinner.Finish()
	if err != nil {
		return err
	}
	if err := printReport(report, c.JSON); err != nil || len(report.Differences) == 0 {
		return err
	}
	return errors.New("the books differ")
}
