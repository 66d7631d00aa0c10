package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"tiffin/cmd/internal/chaos"
	"tiffin/cmd/internal/chaos/nemesis"
)

type chaosCommand struct {
	Duration time.Duration `default:"60s" placeholder:"DURATION" help:"How long to go on breaking things (default: ${default}). Ctrl-C ends that early, and the checks still run."`
	Seed     *uint64       `placeholder:"N" help:"Picks the faults and the orders; random by default."`
	Faults   []string      `placeholder:"NAME" help:"Inject only these, of: ${faults}."`
	Alone    bool          `help:"Inject one fault at a time."`
	Rate     int           `default:"20" placeholder:"N" help:"New orders a second (default: ${default})."`
	Attach   string        `placeholder:"FILE|URL" help:"Start nothing and break nothing, and check a cell that you break yourself: give a demo's demo.json, or a router's URL and --config."`
	Config   string        `placeholder:"FILE" help:"With --attach URL, the TOML file of any of the city's nodes."`
	Out      string        `default:"./tiffin-chaos" placeholder:"DIR" help:"Make the run's directory here (default: ${default})."`
	JSON     bool          `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *chaosCommand) Validate() error {
	const mostRate = 1000
	switch {
	case c.Duration < time.Second:
		return errors.New("--duration must be at least 1s")
	case c.Rate < 1 || c.Rate > mostRate:
		return fmt.Errorf("--rate must be from 1 to %d", mostRate)
	case c.Attach != "" && (len(c.Faults) > 0 || c.Alone):
		return errors.New("--attach injects no faults, so it goes without --faults and --alone")
	case c.Attach == "" && c.Config != "":
		return errors.New("--config goes only with --attach")
	case strings.Contains(c.Attach, "://") && c.Config == "":
		return errors.New("--attach URL needs --config, for the city's members and keys")
	}
	return nemesis.CheckNames(c.Faults)
}

// Run fails unless every check holds.
func (c *chaosCommand) Run(ctx context.Context) error {
	const shortSeeds = 1_000_000
	if c.Seed == nil {
		c.Seed = new(rand.Uint64N(shortSeeds))
	}
	report, err := chaos.Run(ctx, chaos.Options{
		Duration: c.Duration, Seed: *c.Seed, Faults: c.Faults, Alone: c.Alone, Rate: c.Rate,
		Attach: c.Attach, Config: c.Config, Out: c.Out, Progress: os.Stderr,
	})
	if report == nil {
		return err
	}
	if err = errors.Join(err, printReport(report, c.JSON)); err != nil || report.Passed {
		return err
	}
	return errors.New("a check failed")
}
