package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/verify"
)

type verifyCommand struct {
	Path    string        `arg:"" optional:"" help:"A stopped node's data_dir, or a state file."`
	URL     string        `placeholder:"ROUTER" help:"Verify a running city instead, through this router or node."`
	Token   string        `placeholder:"JWT" env:"TIFFIN_TOKEN" help:"An operator's token, with --url."`
	City    string        `placeholder:"ID" help:"The city, with --url."`
	Timeout time.Duration `default:"30m" placeholder:"DURATION" help:"How long to wait for a running city's replicas (default: ${default})."`
	JSON    bool          `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *verifyCommand) Validate() error {
	switch {
	case (c.Path == "") == (c.URL == ""):
		return errors.New("give either a path, or --url with --token and --city")
	case c.URL != "" && (c.Token == "" || c.City == ""):
		return errors.New("--url needs --token and --city")
	case c.URL != "" && !strings.Contains(c.URL, "://"):
		return errors.New("--url must start with http:// or https://")
	}
	return nil
}

// Run fails unless everything is sound.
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
	spinner := newSpinner("Verifying")
	defer func() { _ = spinner.Finish() }()
	if c.Path != "" {
		return verify.Path(c.Path)
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	router := client.New(c.URL, "")
	defer router.Close()
	return verify.City(ctx, router.Bearing(c.Token), c.City)
}
