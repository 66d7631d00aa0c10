package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/bench"
)

type benchCommand struct {
	Workloads []string `arg:"" optional:"" help:"The workloads to run, of: ${workloads}. By default, all but the last four."`

	Duration time.Duration `default:"10s" placeholder:"DURATION" help:"How long each measurement lasts (default: ${default})."`
	Rounds   int           `default:"3" placeholder:"N" help:"Measure this many times, and report the median (default: ${default})."`
	Hold     time.Duration `default:"5m" placeholder:"DURATION" help:"How long the lifecycles workload runs (default: ${default})."`

	Rate        int `default:"350" placeholder:"N" help:"Orders a second in the lifecycles and streams workloads (default: ${default})."`
	Restaurants int `default:"1000" placeholder:"N" help:"How many restaurants the city has (default: ${default})."`
	MenuBytes   int `default:"2000" placeholder:"N" help:"The size of each menu (default: ${default})."`
	Couriers    int `default:"200000" placeholder:"N" help:"Couriers in the positions and nearest workloads (default: ${default})."`
	Streams     int `placeholder:"N" help:"How many idle streams to open. By default, as many as the limit on open files allows."`

	Histories  []int `default:"100000,1000000" placeholder:"N" help:"Numbers of ended orders, for history and restore (default: ${default})."`
	LiveOrders int   `default:"100000" placeholder:"N" help:"Live orders in the outage workload (default: ${default})."`

	Peers    string `placeholder:"DIR" help:"Also measure other systems, with postgres.sh and redis-geo.sh from this directory."`
	Profiles string `placeholder:"DIR" type:"existingdir" help:"Save CPU and heap profiles here."`
	Attach   string `and:"attach" placeholder:"ROUTER" help:"Measure the running cell behind this router, instead of starting one."`
	Config   string `and:"attach" placeholder:"FILE" help:"With --attach, the TOML file of any of the city's nodes."`
	JSON     bool   `help:"Report as JSON."`
}

// Help adds detail to --help.
func (c *benchCommand) Help() string {
	return "With --peers, the other systems take turns with Tiffin, and nginx and wrk must be on the PATH. " +
		"With --attach, the run leaves its restaurants, couriers and orders in the city."
}

// Validate is called by the parser.
func (c *benchCommand) Validate() error {
	for _, name := range c.Workloads {
		if !slices.Contains(bench.Names(), name) {
			return fmt.Errorf("there is no workload %q; there are %s", name, strings.Join(bench.Names(), ", "))
		}
	}
	counts := append([]int{c.Rounds, c.Rate, c.Restaurants, c.MenuBytes, c.Couriers, c.LiveOrders}, c.Histories...)
	if c.Duration <= 0 || c.Hold <= 0 || slices.Min(counts) < 1 || c.Streams < 0 {
		return errors.New("every duration and number must be above 0")
	}
	return nil
}

// Run measures the workloads, and fails if any reply was wrong.
func (c *benchCommand) Run(ctx context.Context) error {
	go tuneGC(ctx)
	report, err := bench.Run(ctx, bench.Options{
		Workloads:   c.Workloads,
		Duration:    c.Duration,
		Hold:        c.Hold,
		Rounds:      c.Rounds,
		Rate:        c.Rate,
		Restaurants: c.Restaurants,
		MenuBytes:   c.MenuBytes,
		Couriers:    c.Couriers,
		Streams:     c.Streams,
		Histories:   c.Histories,
		LiveOrders:  c.LiveOrders,
		Attach:      c.Attach,
		Config:      c.Config,
		Peers:       c.Peers,
		Profiles:    c.Profiles,
		Progress:    os.Stderr,
	})
	if len(report.Results) > 0 {
		err = errors.Join(err, printReport(report, c.JSON))
	}
	if slices.ContainsFunc(report.Results, func(r *bench.Result) bool { return r.Wrong > 0 }) {
		return errors.Join(err, errors.New("some replies were wrong"))
	}
	return err
}
