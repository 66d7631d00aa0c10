package main

import (
	"errors"
	"strings"

	"tiffin/cmd/internal/deploy"
)

type initCommand struct {
	City          string        `required:"" placeholder:"FILE" help:"The city's TOML file."`
	Hosts         []deploy.Host `placeholder:"HOST[:PORT]" help:"Its 1, 3 or 5 hosts; by default, those that it has. Each node takes the port, by default 7000, and the next two."`
	Dir           string        `default:"./tiffin-deploy" placeholder:"D" help:"Where to write (default: ${default}). Use the same for every city."`
	RouterNames   []string      `placeholder:"NAME" help:"Have the router serve HTTPS on port 8443, under these names or addresses. Otherwise it serves HTTP on loopback."`
	StripeKeyFile string        `xor:"provider" placeholder:"FILE" help:"A file with the city's secret key for Stripe."`
	Sandbox       string        `xor:"provider" placeholder:"URL" help:"Pay through \"tiffin sandbox\" there instead."`
	DataDir       string        `placeholder:"D" help:"Under which each new node keeps its data, on its host (default: /var/lib/tiffin)."`
	Renew         bool          `help:"Issue new certificates to the nodes and the router."`
	JSON          bool          `help:"Report as JSON."`
}

// Validate is called by the parser.
func (c *initCommand) Validate() error {
	if c.Sandbox != "" && !strings.HasPrefix(c.Sandbox, "http://") {
		return errors.New("--sandbox must start with http://")
	}
	for i, name := range c.RouterNames {
		var host deploy.Host
		if err := host.UnmarshalText([]byte(name)); err != nil {
			return err
		} else if !strings.EqualFold(host.Name, strings.Trim(name, " []")) {
			return errors.New("--router-names takes no port; set listen in the router's file")
		}
		c.RouterNames[i] = host.Name
	}
	return nil
}

// Run keeps the keys, the certificates and the settings that an earlier run has left.
func (c *initCommand) Run() error {
	report, err := deploy.Write(deploy.Options{
		Dir: c.Dir, CityFile: c.City, Hosts: c.Hosts, RouterNames: c.RouterNames, DataDir: c.DataDir, StripeKeyFile: c.StripeKeyFile, Sandbox: c.Sandbox, Renew: c.Renew,
	})
	if err != nil {
		return err
	}
	return printReport(report, c.JSON)
}
