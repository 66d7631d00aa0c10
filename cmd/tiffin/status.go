package main

import (
	"fmt"
	"strings"

	"tiffin/cmd/internal/members"
)

type statusCommand struct {
	City string `placeholder:"ID" help:"Show only this city."`
	remote
	JSON bool `help:"Report as JSON."`
}

// Run fails if a city has no leader.
func (c *statusCommand) Run() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	status, err := members.Survey(c.caller, cities)
	if err != nil {
		return err
	}
	if err := printReport(status, c.JSON); err != nil || len(status.Leaderless()) == 0 {
		return err
	}
	return fmt.Errorf("%w in %s", errNoLeader, strings.Join(status.Leaderless(), ", "))
}
