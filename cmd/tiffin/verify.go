package main

import (
	"context"
	"errors"
	"time"

	"tiffin/cmd/internal/ops/verify"
)

type verifyCommand struct {
	Path string `arg:"" optional:"" help:"A backup, an archive, a stopped node's data_dir, or a state file."`
	City string `placeholder:"ID" help:"Verify this running city instead of a path."`
	remote
	Timeout time.Duration `default:"30m" placeholder:"DURATION" help:"How long to wait for a running city's replicas (default: ${default})."`
	JSON    bool          `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *verifyCommand) Validate() error {
	if (c.Path == "") == (c.City == "") {
		return errors.New("give either a path, or --city with --url and --token")
	} else if c.Path != "" {
		return nil
	}
	return c.remote.Validate()
}

// Run prints what the verification found, and fails unless everything is sound.
func (c *verifyCommand) Run(ctx context.Context) error {
	report, err := c.examine(ctx)
	if err != nil {
		return err
	}
	if err := printReport(report, c.JSON); err != nil || report.Sound {
		return err
	}
	return errors.New("the verification failed")
}

func (c *verifyCommand) examine(ctx context.Context) (*verify.Report, error) {
	var bar stepBars
	defer bar.finish()
	if c.Path != "" {
		return verify.Path(c.Path, bar.show)
	}
	bar.show("Verifying", 0, -1)
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	return verify.City(ctx, c.caller, c.City)
}
