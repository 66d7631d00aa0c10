package main

import (
	"fmt"

	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/orderreport"
	"tiffin/raftfsm/refusal"
)

type orderCommand struct {
	ID string `arg:"" help:"An order's or a child's id."`
	remote
	Archive []string `sep:"none" placeholder:"FILE" help:"Look in this archive instead of a running city. May be repeated."`
	Stale   bool     `help:"Accept an answer from any replica, which may be behind. Use this when the city has no leader."`
	JSON    bool     `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *orderCommand) Validate() error {
	if len(c.Archive) > 0 {
		return nil
	}
	return c.remote.Validate()
}

// Run prints an order's report. A running city needs a support or operator token.
func (c *orderCommand) Run() error {
	if len(c.Archive) > 0 {
		archived, err := archive.Find(c.Archive, c.ID)
		if err != nil {
			return err
		}
		report := &orderreport.Report{
			Order:    archived.Order,
			Events:   archived.Events,
			Offers:   archived.Offers,
			Entries:  archived.Entries,
			Timezone: archived.Timezone,
		}
		return printReport(report, c.JSON)
	}
	found, err := orderreport.Fetch(c.caller, c.ID, c.Stale)
	if client.CodeOf(err) == refusal.Unavailable && !c.Stale {
		return fmt.Errorf("%w\nWith --stale, any node that still runs may answer", err)
	} else if err != nil {
		return err
	}
	return printReport(found, c.JSON)
}
