package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/lab/replay"
)

type replayCommand struct {
	Days []string `arg:"" name:"day" help:"The directory of a day's orders, restaurants, couriers and parameters."`
	Out  string   `placeholder:"DIR" help:"Write report.html and the three solution files here. Several days get a directory each."`

	ReadyTimes string `default:"known" enum:"known,estimated" placeholder:"known|estimated" help:"The ready times (default: ${default})."`

	Rule []string `sep:"none" placeholder:"NAME=VALUE" help:"Change one of the city's rules to a word or a JSON value. May be repeated."`

	DeclinePercent    int  `placeholder:"N" help:"Have couriers decline this percentage of the offers."`
	IgnoreSuggestions bool `help:"Have couriers wait where they are, whatever is suggested."`
	Fast              bool `help:"Run the same state machine and dispatcher without network or disk."`
	JSON              bool `help:"Report as JSON."`
}

// Help adds detail to --help.
func (c *replayCommand) Help() string {
	return "With --ready-times known, a kitchen states the true ready time as it accepts an order. " +
		"With estimated, Tiffin has to estimate it."
}

// Run plays the days, and reports even if the books then fail their check.
func (c *replayCommand) Run(ctx context.Context) error {
	if c.DeclinePercent < 0 || c.DeclinePercent > 100 {
		return fmt.Errorf("--decline-percent: must be from 0 to 100, not %d", c.DeclinePercent)
	}
	options := replay.Options{
		Days:   c.Days,
		Out:    c.Out,
		Fast:   c.Fast,
		Stderr: os.Stderr,
		Rules:  map[string]any{},
		Conduct: replay.Conduct{
			ReadyTimes:        replay.ReadyTimes(c.ReadyTimes),
			DeclinePercent:    c.DeclinePercent,
			IgnoreSuggestions: c.IgnoreSuggestions,
		},
	}
	for _, rule := range c.Rule {
		name, text, given := strings.Cut(rule, "=")
		if !given {
			return fmt.Errorf("--rule: %.60q must be like maxBundle=2", rule)
		}
		var value any
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			value = whole // as JSON it would become a float, which money may not be
		} else if err := json.Unmarshal([]byte(text), &value); err != nil {
			value = text // a bare word
		}
		options.Rules[name] = value
	}
	debug.SetGCPercent(400) // a day's heap is small, and turns over quickly
	report, err := replay.Run(ctx, options)
	if report == nil {
		return err
	}
	return errors.Join(err, printReport(report, c.JSON))
}
