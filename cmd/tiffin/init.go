package main

import (
	"errors"
	"strings"
	"time"

	"tiffin/cmd/internal/ops/deploy"
)

type initCommand struct {
	City  string        `required:"" placeholder:"FILE" help:"The city's TOML file."`
	Hosts []deploy.Host `placeholder:"HOST[:PORT]" help:"The city's 1, 3 or 5 hosts. By default, those that it already has."`

	Dir string `default:"./tiffin-deploy" placeholder:"D" help:"Where to write (default: ${default}). Use the same for every city."`

	RouterNames []string `placeholder:"NAME" help:"Have the router serve HTTPS on port 8443, under these names or addresses."`
	DataDir     string   `placeholder:"D" help:"Each new node keeps its data under this directory on its host (default: /var/lib/tiffin)."`
	Renew       bool     `help:"Issue new certificates to the nodes and the router."`
	JSON        bool     `help:"Report as JSON."`

	Payments initPayments `embed:"" group:"Payments"`
	Backups  initBackups  `embed:"" group:"Backups"`
}

type initPayments struct {
	KeyFile           string `name:"stripe-key-file" xor:"key" placeholder:"FILE" help:"A file with the city's secret key for Stripe."`
	WebhookSecretFile string `name:"stripe-webhook-secret-file" placeholder:"FILE" help:"A file with the secret of its webhook endpoint."`
	PublishableKey    string `name:"stripe-publishable-key" xor:"form" placeholder:"KEY" help:"Its publishable key, for card forms."`

	Sandbox string `xor:"key,form" placeholder:"URL" help:"Take payments through \"tiffin sandbox\" at this URL, instead of Stripe."`
}

type initBackups struct {
	URL string `name:"backup-url" placeholder:"URL" help:"s3://BUCKET/PREFIX, file:///DIR or a path (default: backups, under --data-dir)."`

	Endpoint            string `name:"backup-endpoint" placeholder:"URL" help:"The S3 server, unless it is Amazon's."`
	Region              string `name:"backup-region" placeholder:"NAME" help:"The bucket's region."`
	AccessKeyID         string `name:"backup-access-key-id" placeholder:"ID" help:"S3's access key. Without one, each host uses its own."`
	SecretAccessKeyFile string `name:"backup-secret-key-file" placeholder:"FILE" help:"A file with that access key's secret."`

	AllowOwnDisks bool `name:"allow-backups-on-own-disks" help:"Take real money although losing the nodes' disks would lose the backups."`
}

// Help adds detail to --help.
func (c *initCommand) Help() string {
	return "Each node uses its host's port, which is 7000 by default, and the next two. " +
		"Without --router-names, the router serves HTTP on loopback. A later run keeps every setting that it is not given."
}

// Validate is called by the parser.
func (c *initCommand) Validate() error {
	if c.Payments.Sandbox != "" && !strings.HasPrefix(c.Payments.Sandbox, "http://") {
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
		Dir:         c.Dir,
		CityFile:    c.City,
		Hosts:       c.Hosts,
		RouterNames: c.RouterNames,
		DataDir:     c.DataDir,
		Stripe:      deploy.StripeOptions(c.Payments),
		Backup:      deploy.BackupOptions(c.Backups),
		Renew:       c.Renew,
	}, time.Now())
	if err != nil {
		return err
	}
	return printReport(report, c.JSON)
}
