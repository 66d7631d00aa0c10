package main

import (
	"errors"
	"strings"

	"tiffin/cmd/internal/ops/deploy"
)

type initCommand struct {
	City  string        `required:"" placeholder:"FILE" help:"The city's TOML file."`
	Hosts []deploy.Host `placeholder:"HOST[:PORT]" help:"The city's 1, 3 or 5 hosts. By default, those that it already has."`

	Dir string `default:"./tiffin-deploy" placeholder:"D" help:"Where to write (default: ${default}). Use the same for every city."`

	RouterNames   []string `placeholder:"NAME" help:"Have the router serve HTTPS on port 8443, under these names or addresses."`
	StripeKeyFile string   `xor:"provider" placeholder:"FILE" help:"A file with the city's secret key for Stripe."`
	Sandbox       string   `xor:"provider" placeholder:"URL" help:"Take payments through \"tiffin sandbox\" at this URL, instead of Stripe."`
	DataDir       string   `placeholder:"D" help:"Each new node keeps its data under this directory on its host (default: /var/lib/tiffin)."`
	Renew         bool     `help:"Issue new certificates to the nodes and the router."`
	JSON          bool     `help:"Report as JSON."`
}

// Help adds detail to --help.
func (c *initCommand) Help() string {
	return "Each node uses its host's port, which is 7000 by default, and the next two. " +
		"Without --router-names, the router serves HTTP on loopback."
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

// Run writes a deployment's files. It keeps the keys, certificates and settings of an earlier run.
func (c *initCommand) Run() error {
	report, err := deploy.Write(deploy.Options{
		Dir:           c.Dir,
		CityFile:      c.City,
		Hosts:         c.Hosts,
		RouterNames:   c.RouterNames,
		DataDir:       c.DataDir,
		StripeKeyFile: c.StripeKeyFile,
		Sandbox:       c.Sandbox,
		Renew:         c.Renew,
	})
	if err != nil {
		return err
	}
	return printReport(report, c.JSON)
}
