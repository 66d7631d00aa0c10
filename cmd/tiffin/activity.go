package main

import (
	"errors"
	"net/url"

	"tiffin/cmd/internal/ops/trail"
)

type activityCommand struct {
	Actor   string `placeholder:"ROLE[:ID]" help:"Show only what this actor did, such as operator:olu, or anybody with this role."`
	Action  string `placeholder:"ACTION" help:"Show only this action, such as restaurant.pause, or all of a kind, such as restaurant."`
	Subject string `placeholder:"ID" help:"Show only changes to this restaurant, courier, coupon or other subject."`
	From    string `placeholder:"TIME" help:"Show only changes at or after this time, such as 2030-01-31T18:30:00Z."`
	To      string `placeholder:"TIME" help:"Show only changes before this time."`
	Limit   int    `default:"50" placeholder:"N" help:"Show at most this many changes (default: ${default})."`
	Stale   bool   `help:"Let any node answer, even while the city has no leader."`
	inCity
}

// Validate is called by the parser.
func (c *activityCommand) Validate() error {
	if c.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	return c.remote.Validate()
}

// Run prints who changed what, newest first.
func (c *activityCommand) Run() error {
	filters := url.Values{"actor": {c.Actor}, "action": {c.Action}, "subject": {c.Subject}, "from": {c.From}, "to": {c.To}}
	if c.Stale {
		filters.Set("stale", "true")
	}
	found, err := trail.Fetch(c.caller, c.City, filters, c.Limit)
	if err != nil {
		return err
	}
	return printReport(found, c.JSON)
}
