package main

import (
	"context"
	"errors"
	"time"

	"github.com/schollz/progressbar/v3"

	"tiffin/cmd/internal/reconcile"
	"tiffin/configs"
)

type reconcileCommand struct {
	Config string    `required:"" placeholder:"FILE" help:"The TOML file of any of the city's nodes, for its members and keys."`
	Since  time.Time `format:"2006-01-02" placeholder:"YYYY-MM-DD" help:"Compare only orders from this day on, in the city's time zone."`
	JSON   bool      `help:"Report as JSON."`
}

// Run fails if there is any difference.
func (c *reconcileCommand) Run(ctx context.Context) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	spinner := newSpinner("Reading payments", progressbar.OptionShowCount())
	options := reconcile.Options{Config: config, Progress: func() { _ = spinner.Add(1) }}
	if !c.Since.IsZero() {
		options.Since = config.City.StartOf(c.Since)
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
