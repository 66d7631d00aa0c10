package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/configs"
)

type reconcileCommand struct {
	Config string `required:"" placeholder:"FILE" help:"The TOML file of any of the city's nodes, for its members and keys."`
	Since  day    `placeholder:"YYYY-MM-DD" help:"Compare only orders from this day on, in the city's time zone."`
	Adopt  bool   `help:"Bring the city up to date with the provider after a restore or recovery, and resume payments."`
	Lost   string `enum:",refund,keep" default:"" placeholder:"CHOICE" help:"With --adopt: refund or keep what lost orders were charged."`
	JSON   bool   `help:"Report as JSON."`

	OthersAreStopped bool `help:"With --adopt: go on although most members do not answer, as you know that they are not running."`
}

// Help adds detail to --help.
func (c *reconcileCommand) Help() string {
	return "A lost order is one that the provider knows of, but that a restore or recovery removed from the city. " +
		"--adopt releases the card holds of such orders, and --lost=keep books what they were charged as the platform's."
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

// Validate is called by the parser.
func (c *reconcileCommand) Validate() error {
	if c.Lost != "" && !c.Adopt {
		return errors.New("--lost needs --adopt")
	}
	return nil
}

// Run compares the books, and fails if they differ, if payments are still paused, or if a lost order's money is not booked.
func (c *reconcileCommand) Run(ctx context.Context) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	spinner := newSpinner("Reading payments", progressbar.OptionShowCount())
	options := reconcile.Options{Config: config, OthersAreStopped: c.OthersAreStopped, Progress: func() { _ = spinner.Add(1) }}
	if since := time.Time(c.Since); !since.IsZero() {
		options.Since = config.City.StartOf(since)
	}
	var report *reconcile.Report
	if c.Adopt {
		report, err = reconcile.Adopt(ctx, options, c.Lost)
	} else {
		report, err = reconcile.Run(ctx, options)
	}
	_ = spinner.Finish()
	if report == nil {
		return err
	}
	err = errors.Join(printReport(report, c.JSON), err)
	switch {
	case err != nil:
		return err
	case len(report.Differences) > 0:
		return errors.New("the books differ")
	case report.PaymentsPaused:
		return errors.New("payments are paused")
	case len(report.Lost) > 0:
		return errors.New("the provider has money for lost orders that is in no book; " +
			"run this again with --adopt, and --lost=refund or --lost=keep")
	}
	return nil
}
