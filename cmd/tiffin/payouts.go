package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	"tiffin/cmd/internal/ops/books"
	"tiffin/cmd/internal/ops/newfile"
	"tiffin/httpd/api"
)

type payoutsCommand struct {
	List  listPayoutsCommand  `cmd:"" default:"withargs" help:"List a city's payout runs."`
	Run   runPayoutsCommand   `cmd:"" help:"Record a payout of every positive balance, and write the file for the bank."`
	Fetch fetchPayoutsCommand `cmd:"" help:"Write the bank's file of an earlier run."`

	Record recordPayoutsCommand `cmd:"" help:"Record the payouts in the bank's file of a run that a restore has forgotten."`
}

type listPayoutsCommand struct{ inCity }

// Run lists the runs, newest first.
func (c *listPayoutsCommand) Run() error {
	runs, err := books.FetchRuns(c.caller, c.City)
	if err != nil {
		return err
	}
	return printReport(runs, c.JSON)
}

type runPayoutsCommand struct {
	File string `arg:"" help:"The CSV file to write, which must not exist."`
	Key  string `placeholder:"TEXT" help:"An idempotency key. For 24 hours, a repeat with the same key gets the same run."`

	AfterRestore bool `help:"Say that every payout which the last restore or recovery forgot has been recorded again."`
	inCity
}

// Validate is called by the parser.
func (c *runPayoutsCommand) Validate() error {
	c.timeout = api.StartPayoutRun.Timeout + 5*time.Second
	return c.remote.Validate()
}

// Run makes a payout run and saves its file. It starts no run unless it can create the file.
func (c *runPayoutsCommand) Run() error {
	var run *books.Run
	err := newfile.Write(c.File, func(file io.Writer) (err error) {
		run, err = books.StartRun(c.caller, c.City, cmp.Or(c.Key, rand.Text()), api.PayoutRunBody{AfterRestore: c.AfterRestore})
		if err != nil {
			return err
		}
		return c.copyBankFile(file, run.RunID)
	})
	switch {
	case err == nil:
		return printReport(run, c.JSON)
	case run == nil:
		return err
	default:
		return fmt.Errorf("%w\nThe payouts are recorded. Get their file with \"tiffin payouts fetch %s FILE\"", err, run.RunID)
	}
}

type fetchPayoutsCommand struct {
	RunID string `arg:"" name:"run" help:"The run's id."`
	File  string `arg:"" help:"The CSV file to write, which must not exist."`
	inCity
}

// Run saves a run's file.
func (c *fetchPayoutsCommand) Run() error {
	if err := newfile.Write(c.File, func(file io.Writer) error { return c.copyBankFile(file, c.RunID) }); err != nil {
		return err
	}
	return printOutcome(map[string]string{"runId": c.RunID, "file": c.File}, c.JSON, "Wrote %s.", c.File)
}

type recordPayoutsCommand struct {
	File string `arg:"" help:"The CSV file that the run wrote."`
	inCity
}

// Run records each payout of the file that the city lacks.
func (c *recordPayoutsCommand) Run() error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	recorded, err := books.RecordRun(c.caller, c.City, file)
	if recorded == nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return errors.Join(printReport(recorded, c.JSON), err)
}

func (c *inCity) copyBankFile(to io.Writer, runID string) error {
	file, err := books.FetchCSV(c.caller, c.City, "payout-runs/"+url.PathEscape(runID), nil)
	if err != nil {
		return err
	}
	_, err = to.Write(file)
	return err
}
