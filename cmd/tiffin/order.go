package main

import (
	"fmt"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/dossier"
	"tiffin/raftfsm/refusal"
)

type orderCommand struct {
	ID     string `arg:"" help:"An order's or a child's id."`
	Remote remote `embed:""`
	Stale  bool   `help:"Take any replica's answer, as when its city has no leader."`
	JSON   bool   `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *orderCommand) Validate() error { return c.Remote.check() }

// Run needs support's or an operator's token.
func (c *orderCommand) Run() error {
	found, err := dossier.Fetch(c.Remote.caller(), c.ID, c.Stale)
	if client.CodeOf(err) == refusal.Unavailable && !c.Stale {
		return fmt.Errorf("%w\nWith --stale, any node that still runs may answer", err)
	} else if err != nil {
		return err
	}
	return printReport(found, c.JSON)
}
