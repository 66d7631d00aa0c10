package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/bench"
)

type benchCommand struct {
	Workloads   []string      `arg:"" optional:"" help:"Any of: ${workloads}. By default, all but history."`
	Duration    time.Duration `default:"10s" placeholder:"DURATION" help:"Of each measurement (default: ${default})."`
	Rounds      int           `default:"3" placeholder:"N" help:"Of each; the middle one is reported (default: ${default})."`
	Hold        time.Duration `default:"5m" placeholder:"DURATION" help:"How long the lifecycles go on (default: ${default})."`
	Rate        int           `default:"350" placeholder:"N" help:"Orders a second, for lifecycles and streams (default: ${default})."`
	Restaurants int           `default:"1000" placeholder:"N" help:"In the city (default: ${default})."`
	MenuBytes   int           `default:"2000" placeholder:"N" help:"The size of each menu (default: ${default})."`
	Couriers    int           `default:"200000" placeholder:"N" help:"For positions and nearest (default: ${default})."`
	Streams     int           `placeholder:"N" help:"Idle streams; by default, as many as the limit on open files allows."`
	Histories   []int         `default:"100000,1000000" placeholder:"N" help:"The ended orders that history compares (default: ${default})."`
	Peers       string        `placeholder:"DIR" help:"Take turns with the peers: postgres.sh and redis-geo.sh from here, and nginx and wrk from the PATH."`
	Profiles    string        `placeholder:"DIR" type:"existingdir" help:"Save CPU and heap profiles here."`
	Attach      string        `and:"attach" placeholder:"ROUTER" help:"Start nothing, and use this router. The run leaves its restaurants, couriers and orders in the city."`
	Config      string        `and:"attach" placeholder:"FILE" help:"With --attach, the TOML file of any of the city's nodes."`
	JSON        bool          `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *benchCommand) Validate() error {
	for _, name := range c.Workloads {
		if !slices.Contains(bench.Names(), name) {
			return fmt.Errorf("there is no workload %q; there are %s", name, strings.Join(bench.Names(), ", "))
		}
	}
	if min(c.Duration, c.Hold) <= 0 || slices.Min(append([]int{c.Rounds, c.Rate, c.Restaurants, c.MenuBytes, c.Couriers, c.Streams + 1}, c.Histories...)) < 1 {
		return errors.New("every duration and number must be above 0")
	}
	return nil
}

// Run fails if any reply was wrong.
func (c *benchCommand) Run(ctx context.Context) error {
	go collectSeldom(ctx)
	report, err := bench.Run(ctx, bench.Options{
		Workloads: c.Workloads, Duration: c.Duration, Hold: c.Hold, Rounds: c.Rounds, Rate: c.Rate, Restaurants: c.Restaurants, MenuBytes: c.MenuBytes,
		Couriers: c.Couriers, Streams: c.Streams, Histories: c.Histories, Attach: c.Attach, Config: c.Config, Peers: c.Peers, Profiles: c.Profiles, Progress: os.Stderr,
	})
	if len(report.Results) > 0 {
		err = errors.Join(err, printReport(report, c.JSON))
	}
	if slices.ContainsFunc(report.Results, func(r *bench.Result) bool { return r.Wrong > 0 }) {
		return errors.Join(err, errors.New("some replies were wrong"))
	}
	return err
}
