package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"tiffin/cell/backup"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/newfile"
	"tiffin/raftfsm/refusal"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write, which must not exist."`
	inCity
	Stale bool `help:"Save the state of any one replica, which may be behind. Use this when the city has no leader."`
}

// Run saves a backup and checks it as it arrives. It leaves no file unless the backup is complete.
func (c *backupCommand) Run(ctx context.Context) error {
	var manifest backup.Manifest
	var bar stepBars
	err := newfile.Write(c.File, func(file io.Writer) error {
		bar.show("Starting", 0, -1)
		body, err := c.caller.Open(ctx, client.CityPath(c.City, fmt.Sprintf("backup?stale=%t", c.Stale)), nil)
		if err != nil {
			return err
		}
		defer body.Close()
		var done int64
		keepManifest := func(m backup.Manifest) error {
			manifest = m
			return nil
		}
		countRecord := func(string, []byte) error {
			done++
			bar.show("Saving", done, manifest.Records)
			return nil
		}
		if err := backup.Read(io.TeeReader(body, file), keepManifest, countRecord); err != nil {
			return fmt.Errorf("no backup was saved: %w", err)
		}
		return nil
	})
	bar.finish()
	if client.CodeOf(err) == refusal.Unavailable && !c.Stale {
		return fmt.Errorf("%w\n--stale saves what any one node has, even without a leader or a majority", err)
	} else if err != nil {
		return err
	}
	saved, err := os.Stat(c.File)
	if err != nil {
		return err
	}
	report := map[string]any{
		"file":    c.File,
		"city":    manifest.City,
		"at":      manifest.At,
		"records": manifest.Records,
		"bytes":   saved.Size(),
		"stale":   c.Stale,
	}
	size := humanize.IBytes(uint64(saved.Size()))
	return printOutcome(report, c.JSON, "Saved %s as of %s to %s (%s).", manifest.City, manifest.At, c.File, size)
}
