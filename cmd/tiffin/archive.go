package main

import (
	"context"
	"errors"
	"time"

	"tiffin/cmd/internal/ops/archive"
)

type archiveCommand struct {
	File   string `arg:"" help:"The file to write, such as blr-2030.jsonl.gz, which must not exist."`
	Before day    `required:"" placeholder:"YYYY-MM-DD" help:"Archive settled orders that last changed before this day, in the city's time."`
	inCity
	WithoutPersonal bool `help:"Leave addresses and notes out of the file."`
	EvenRecent      bool `help:"Allow a day that is less than 30 days ago."`
	CopyOnly        bool `help:"Write the file, and remove nothing."`
}

// Validate is called by the parser.
func (c *archiveCommand) Validate() error {
	if !c.CopyOnly && !c.EvenRecent && time.Time(c.Before).After(time.Now().AddDate(0, 0, -30)) {
		return errors.New("--before would take orders of the last 30 days, and an archived order cannot be refunded; " +
			"add --even-recent if you mean that")
	}
	return c.remote.Validate()
}

// Run writes the archive, and removes its orders from the city only once the file has been verified.
func (c *archiveCommand) Run(ctx context.Context) error {
	var bar stepBars
	report, err := archive.Run(ctx, c.caller, archive.Options{
		City:            c.City,
		Path:            c.File,
		Before:          time.Time(c.Before),
		WithoutPersonal: c.WithoutPersonal,
		CopyOnly:        c.CopyOnly,
		Progress:        bar.show,
	})
	bar.finish()
	if err != nil {
		return err
	}
	return printReport(report, c.JSON)
}
