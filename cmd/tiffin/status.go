package main

import (
	"fmt"
	"strings"

	"tiffin/cmd/internal/ops/members"
)

type statusCommand struct {
	City string `placeholder:"ID" help:"Show only this city."`
	remote
	JSON bool `help:"Report as JSON."`
}

// Run prints each city's status. It fails if a city has no leader, or if its replicas differ and no majority agrees.
func (c *statusCommand) Run() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	status, err := members.Survey(c.caller, cities)
	if err != nil {
		return err
	}
	if err := printReport(status, c.JSON); err != nil {
		return err
	}
	if cities := status.Leaderless(); len(cities) > 0 {
		return fmt.Errorf("%w in %s", errNoLeader, strings.Join(cities, ", "))
	}
	if cities := status.WithoutMajority(); len(cities) > 0 {
		return fmt.Errorf("the replicas of %s differ, with no majority", strings.Join(cities, ", "))
	}
	return nil
}
