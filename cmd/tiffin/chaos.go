package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos"
	"tiffin/cmd/internal/lab/chaos/nemesis"
)

type chaosCommand struct {
	Duration time.Duration `default:"60s" placeholder:"DURATION" help:"How long to go on breaking things (default: ${default})."`

	Seed   *uint64  `placeholder:"N" help:"The seed that picks the faults and the orders. By default it is random."`
	Faults []string `placeholder:"NAME" help:"Inject only the faults named. They are: ${faults}."`
	Alone  bool     `help:"Inject one fault at a time."`
	Rate   int      `default:"20" placeholder:"N" help:"New orders a second (default: ${default})."`
	Attach string   `placeholder:"FILE|URL" help:"Check a running cell that you break yourself, instead of starting and breaking one."`
	Config string   `placeholder:"FILE" help:"With --attach URL, the TOML file of any of the city's nodes."`
	Out    string   `default:"./tiffin-chaos" placeholder:"DIR" help:"Make the run's directory here (default: ${default})."`
	JSON   bool     `help:"Report as JSON."`

	UpgradeFrom string `placeholder:"BINARY" help:"Start the cell on this earlier build, and upgrade one process at a time amid the faults."`
	Binary      string `placeholder:"BINARY" help:"Run the cell on this other build throughout, even under faults that it is known to fail."`
}

// Help adds detail to --help.
func (c *chaosCommand) Help() string {
	return "Ctrl-C ends the faults early, and the checks still run. " +
		"--attach takes a demo's demo.json, or a router's URL together with --config."
}

// Validate is called by the parser.
func (c *chaosCommand) Validate() error {
	const maxRate = 1000
	switch {
	case c.Duration < time.Second:
		return errors.New("--duration must be at least 1s")
	case c.Rate < 1 || c.Rate > maxRate:
		return fmt.Errorf("--rate must be from 1 to %d", maxRate)
	case c.Attach != "" && (len(c.Faults) > 0 || c.Alone):
		return errors.New("--attach injects no faults, so it goes without --faults and --alone")
	case c.Attach != "" && (c.UpgradeFrom != "" || c.Binary != ""):
		return errors.New("--attach starts no cell, so it goes without --upgrade-from and --binary")
	case slices.Contains(c.Faults, nemesis.LoseCell) && (c.UpgradeFrom != "" || c.Binary != ""):
		return errors.New("lose-cell needs a cell that starts on this build, so it goes without --upgrade-from and --binary")
	case c.UpgradeFrom != "" && c.Binary != "":
		return errors.New("give either --upgrade-from or --binary")
	case c.Attach == "" && c.Config != "":
		return errors.New("--config goes only with --attach")
	case strings.Contains(c.Attach, "://") && c.Config == "":
		return errors.New("--attach URL needs --config, for the city's members and keys")
	}
	return nemesis.CheckNames(c.Faults)
}

// Run runs a cell under faults, and fails unless every check holds.
func (c *chaosCommand) Run(ctx context.Context) error {
	const shortSeeds = 1_000_000 // a random seed stays easy to type
	if c.Seed == nil {
		c.Seed = new(rand.Uint64N(shortSeeds))
	}
	report, err := chaos.Run(ctx, chaos.Options{
		Duration:    c.Duration,
		Seed:        *c.Seed,
		Faults:      c.Faults,
		Alone:       c.Alone,
		Rate:        c.Rate,
		Binary:      c.Binary,
		UpgradeFrom: c.UpgradeFrom,
		Attach:      c.Attach,
		Config:      c.Config,
		Out:         c.Out,
		Progress:    os.Stderr,
	})
	if report == nil {
		return err
	}
	err = errors.Join(err, printReport(report, c.JSON))
	if err != nil || report.Passed {
		return err
	}
	return errors.New("a check failed")
}
