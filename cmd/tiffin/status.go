package main

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/cmd/internal/ops/members"
	"tiffin/httpd/attention"
)

type statusCommand struct {
	City string `placeholder:"ID" help:"Show only this city."`
	remote
	Check  bool     `help:"Fail if anything needs a person, or is lacking for going live."`
	Ignore []string `placeholder:"CODE" help:"Leave out what is meant to be so, by the code in brackets after its advice."`
	JSON   bool     `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *statusCommand) Validate() error {
	for _, code := range c.Ignore {
		if !slices.ContainsFunc(attention.Kinds, func(kind *attention.Kind) bool { return kind.Code == code }) {
			return fmt.Errorf("--ignore: there is no code %q; docs/runbook.md lists them", code)
		}
	}
	return c.remote.Validate()
}

// Run prints each city's status. It fails if a city has no leader, or if its replicas differ and no majority agrees.
// Anything else fails it only with --check, since scripts wait for a leader with this command.
func (c *statusCommand) Run() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	status, err := members.Survey(c.caller, cities)
	if err != nil {
		return err
	}
	status.Ignore(c.Ignore)
	if err := printReport(status, c.JSON); err != nil {
		return err
	}
	if cities := status.Leaderless(); len(cities) > 0 {
		return fmt.Errorf("%w in %s", errNoLeader, strings.Join(cities, ", "))
	}
	if cities := status.WithoutMajority(); len(cities) > 0 {
		return fmt.Errorf("the replicas of %s differ, with no majority", strings.Join(cities, ", "))
	}
	if codes := status.Codes(); c.Check && len(codes) > 0 {
		return fmt.Errorf("the check found %s", strings.Join(codes, ", "))
	}
	return nil
}
