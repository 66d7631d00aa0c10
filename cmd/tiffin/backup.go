package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"tiffin/cell/backup"
	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/newfile"
	"tiffin/raftfsm/refusal"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write, which must not exist."`
	inCity
	Stale bool `help:"Take any replica's state, as when the city has no leader."`
}

// Run checks the backup as it arrives, and leaves no file unless it is whole.
func (c *backupCommand) Run(ctx context.Context) error {
	var manifest backup.Manifest
	var bar steps
	err := newfile.Write(c.File, func(file io.Writer) error {
		bar.show("Starting", 0, -1)
		body, err := c.caller.Open(ctx, client.CityPath(c.City, fmt.Sprintf("backup?stale=%t", c.Stale)), nil)
		if err != nil {
			return err
		}
		defer body.Close()
		var done int64
		err = backup.Read(io.TeeReader(body, file), func(m backup.Manifest) error {
			manifest = m
			return nil
		}, func(string, []byte) error {
			done++
			bar.show("Saving", done, manifest.Records)
			return nil
		})
		if err != nil {
			return fmt.Errorf("no backup was saved: %w", err)
		}
		return nil
	})
	if bar.finish(); client.CodeOf(err) == refusal.Unavailable && !c.Stale {
		return fmt.Errorf("%w\nWithout a leader, --stale saves what any node has", err)
	} else if err != nil {
		return err
	}
	saved, err := os.Stat(c.File)
	if err != nil {
		return err
	}
	report := map[string]any{"file": c.File, "city": manifest.City, "at": manifest.At, "records": manifest.Records, "bytes": saved.Size(), "stale": c.Stale}
	return printOutcome(report, c.JSON, "Saved %s as of %s to %s (%s).", manifest.City, manifest.At, c.File, humanize.IBytes(uint64(saved.Size())))
}
