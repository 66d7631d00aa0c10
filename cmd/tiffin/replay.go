package main

import (
	"context"
	"errors"
	"os"

	"tiffin/cmd/internal/replay"
)

type replayCommand struct {
	Day        string `arg:"" help:"The directory of a day's orders, restaurants, couriers and parameters."`
	Out        string `placeholder:"DIR" help:"Write the three solution files here."`
	ReadyTimes string `default:"known" enum:"known,estimated" placeholder:"known|estimated" help:"Whether kitchens state the true ready time as they accept (default: ${default})."`
	Fast       bool   `help:"Run the same state machine and dispatcher without network or disk."`
	JSON       bool   `help:"Report as JSON."`
}

// Run plays the day, and reports even if the books then fail their check.
func (c *replayCommand) Run(ctx context.Context) error {
	report, err := replay.Run(ctx, replay.Options{Day: c.Day, Out: c.Out, ReadyTimes: replay.ReadyTimes(c.ReadyTimes), Fast: c.Fast, Stderr: os.Stderr})
	if report == nil {
		return err
	}
	return errors.Join(err, printReport(report, c.JSON))
}
