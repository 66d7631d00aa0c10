package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/replay"
)

type replayCommand struct {
	Days              []string `arg:"" name:"day" help:"The directory of a day's orders, restaurants, couriers and parameters."`
	Out               string   `placeholder:"DIR" help:"Write report.html and the three solution files here, with several days in a directory each."`
	ReadyTimes        string   `default:"known" enum:"known,estimated" placeholder:"known|estimated" help:"Whether kitchens state the true ready time as they accept (default: ${default})."`
	Rule              []string `sep:"none" placeholder:"NAME=VALUE" help:"Change one of the city's rules to a word or a JSON value. May be repeated."`
	DeclinePercent    int      `placeholder:"N" help:"Have couriers decline this share of the offers."`
	IgnoreSuggestions bool     `help:"Have couriers wait where they are, whatever is suggested."`
	Fast              bool     `help:"Run the same state machine and dispatcher without network or disk."`
	JSON              bool     `help:"Report as JSON."`
}

// Run plays the days, and reports even if the books then fail their check.
func (c *replayCommand) Run(ctx context.Context) error {
	if c.DeclinePercent < 0 || c.DeclinePercent > 100 {
		return fmt.Errorf("--decline-percent: must be from 0 to 100, not %d", c.DeclinePercent)
	}
	options := replay.Options{
		Days: c.Days, Out: c.Out, Fast: c.Fast, Stderr: os.Stderr, Rules: map[string]any{},
		Conduct: replay.Conduct{ReadyTimes: replay.ReadyTimes(c.ReadyTimes), DeclinePercent: c.DeclinePercent, IgnoreSuggestions: c.IgnoreSuggestions},
	}
	for _, rule := range c.Rule {
		name, text, given := strings.Cut(rule, "=")
		if !given {
			return fmt.Errorf("--rule: %.60q must be like maxBundle=2", rule)
		}
		options.Rules[name] = text
		if value := new(any); json.Unmarshal([]byte(text), value) == nil {
			options.Rules[name] = *value
		}
	}
	debug.SetGCPercent(400) // a day's heap is small, and turns over quickly
	report, err := replay.Run(ctx, options)
	if report == nil {
		return err
	}
	return errors.Join(err, printReport(report, c.JSON))
}
