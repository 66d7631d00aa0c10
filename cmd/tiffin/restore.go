package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/cell/repair"
	"tiffin/configs"
	"tiffin/raftfsm/logtime"
)

type restoreCommand struct {
	File    string `arg:"" optional:"" help:"A file that \"tiffin backup\" wrote. Leave it out to restore from the node's [backup] store."`
	Latest  bool   `help:"Restore everything that the store has."`
	At      string `placeholder:"TIME" help:"Restore the city as it was at this moment, such as 2030-01-31T19:30:00+05:30."`
	History string `placeholder:"NAME" help:"The cell to restore. It is asked for if two cells of the city have run at the same time."`
	Drill   bool   `help:"Restore from the store into a temporary directory, check the result and throw it away. The node may be running."`

	WithoutStore bool `help:"Restore a file although the store cannot be read. Whoever has been erased since must then be erased again."`
	stopped

	target repository.Target
}

// Validate wants exactly one source.
func (c *restoreCommand) Validate() (err error) {
	sources := 0
	for _, isGiven := range []bool{c.File != "", c.Latest, c.At != ""} {
		if isGiven {
			sources++
		}
	}
	if sources != 1 {
		return errors.New("give exactly one of --latest, --at TIME and a backup's file")
	}
	if c.File != "" && (c.Drill || c.History != "") {
		return errors.New("--drill and --history go with --latest or --at; \"tiffin verify FILE\" checks a file")
	}
	if c.File == "" && c.WithoutStore {
		return errors.New("--without-store goes only with a backup's file")
	}
	c.target.History = c.History
	if c.At != "" {
		c.target.At, err = parseMoment(c.At)
	}
	return err
}

// parseMoment needs an offset, since the host's zone and the city's often differ, and a wrong guess would lose hours.
func parseMoment(text string) (logtime.Time, error) {
	spelt := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	spelt = strings.NewReplacer(" ", "", "UTC", "Z").Replace(spelt)
	layouts := []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"}
	for _, layout := range layouts {
		at, err := time.Parse(layout, spelt)
		if err == nil && at.Unix() > 0 {
			return logtime.Of(at), nil
		}
	}
	return 0, fmt.Errorf("--at: %q must be a date and a time with its offset, such as 2030-01-31T19:30:00+05:30 or 2030-01-31T14:00:00Z", text)
}

// Run restores a backup into an empty data directory. It overwrites nothing.
func (c *restoreCommand) Run(ctx context.Context) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	if c.target.At > logtime.Of(time.Now().Add(time.Minute)) && config.Testing.VirtualClock.IsZero() {
		return fmt.Errorf("--at: %s has not come yet; check its offset, or use --latest", c.target.At)
	}
	began := time.Now()
	var bar stepBars
	revived, err := c.restore(ctx, config, bar.show)
	bar.finish()
	if err != nil {
		return err
	}
	printNotes(revived)
	if c.Drill {
		return printOutcome(revived, c.JSON, "The drill passed. It restored %d orders (%d of them live) as of %s, in %s. Nothing was changed.",
			revived.Orders, revived.LiveOrders, revived.StateOf, time.Since(began).Round(100*time.Millisecond))
	}
	return c.printNewCell(config, revived)
}

func (c *restoreCommand) restore(ctx context.Context, config configs.Node, progress repair.Progress) (*repair.NewCell, error) {
	if c.Drill {
		return repair.Drill(ctx, config, c.target, progress)
	}
	if c.File == "" {
		return repair.RestoreFromStore(ctx, config, c.target, progress)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if c.WithoutStore {
		config.Backup = configs.Backup{}
	}
	revived, err := repair.Restore(ctx, config, file, progress)
	if errors.Is(err, repair.ErrErasuresUnknown) {
		err = fmt.Errorf("%w\nIf the store is gone, add --without-store, and erase them again afterwards", err)
	}
	return revived, err
}
