package main

import (
	"fmt"

	"tiffin/cmd/internal/archive"
	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/dossier"
	"tiffin/raftfsm/refusal"
)

type orderCommand struct {
	ID string `arg:"" help:"An order's or a child's id."`
	remote
	Archive []string `sep:"none" placeholder:"FILE" help:"Look in this archive instead. May be repeated."`
	Stale   bool     `help:"Take any replica's answer, as when its city has no leader."`
	JSON    bool     `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *orderCommand) Validate() error {
	if len(c.Archive) > 0 {
		return nil
	}
	return c.remote.Validate()
}

// Run needs support's or an operator's token.
func (c *orderCommand) Run() error {
	if len(c.Archive) > 0 {
		archived, err := archive.Find(c.Archive, c.ID)
		if err != nil {
			return err
		}
		return printReport(&dossier.Dossier{Order: archived.Order, Events: archived.Events, Entries: archived.Entries, Timezone: archived.Timezone}, c.JSON)
	}
	found, err := dossier.Fetch(c.caller, c.ID, c.Stale)
	if client.CodeOf(err) == refusal.Unavailable && !c.Stale {
		return fmt.Errorf("%w\nWith --stale, any node that still runs may answer", err)
	} else if err != nil {
		return err
	}
	return printReport(found, c.JSON)
}
