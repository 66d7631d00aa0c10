package main

import (
	"errors"
	"strings"
	"time"

	"tiffin/cmd/internal/ops/deploy"
)

type keysCommand struct {
	List   listKeysCommand   `cmd:"" default:"withargs" help:"List the keys for tokens, and check that every process has caught up with them."`
	Rotate rotateKeysCommand `cmd:"" help:"Add a new key or, once every process accepts it, sign with it."`
	Drop   dropKeysCommand   `cmd:"" help:"Stop accepting old keys, whose tokens have expired."`
	Revoke revokeKeysCommand `cmd:"" help:"Replace every key at once after a leak, which ends every token."`
}

// inDeployment holds the flags of a command that works on the files that init has written.
type inDeployment struct {
	Dir  string `default:"./tiffin-deploy" placeholder:"D" help:"Where \"tiffin init\" wrote (default: ${default})."`
	JSON bool   `help:"Report as JSON."`
}

// changeKeys takes one step, and prints the keys with what to do next.
func (d *inDeployment) changeKeys(step func(*deploy.Keys) (*deploy.KeysReport, error)) error {
	keys, err := deploy.OpenKeys(d.Dir)
	if err != nil {
		return err
	}
	report, err := step(keys)
	if err != nil {
		return err
	}
	return printReport(report, d.JSON)
}

// everyRouter says which routers to ask. The nodes' addresses are in their configs.
type everyRouter struct {
	URL []string `env:"TIFFIN_URL" placeholder:"ROUTER" help:"Each router's own URL. By default, the one in operator.env."`
	CA  string   `name:"ca" env:"TIFFIN_CA" placeholder:"FILE" help:"The routers' certificate authority, if the system does not trust it."`
}

// Validate is called by the parser.
func (r *everyRouter) Validate() error {
	for _, url := range r.URL {
		if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
			return errors.New("--url must start with http:// or https://")
		}
	}
	return nil
}

type listKeysCommand struct {
	inDeployment
	everyRouter
}

// Run fails unless every process has caught up with the keys, so that a script can wait for that.
func (c *listKeysCommand) Run() error {
	keys, err := deploy.OpenKeys(c.Dir)
	if err != nil {
		return err
	}
	processes, err := keys.Processes(c.URL, c.CA)
	if err != nil {
		return err
	}
	report := keys.Report()
	report.Lagging = keys.Lagging(processes)
	if err := printReport(report, c.JSON); err != nil {
		return err
	}
	if len(report.Lagging) > 0 {
		return errors.New("not every process is known to have caught up with the keys")
	}
	return nil
}

type rotateKeysCommand struct {
	inDeployment
	everyRouter
	Unchecked bool `help:"Sign with the new key without asking the processes whether they accept it."`
}

// Run takes the next step of a rotation.
func (c *rotateKeysCommand) Run() error {
	return c.changeKeys(func(keys *deploy.Keys) (*deploy.KeysReport, error) {
		if c.Unchecked {
			return keys.Rotate(nil, time.Now())
		}
		processes, err := keys.Processes(c.URL, c.CA)
		if err != nil {
			return nil, err
		}
		return keys.Rotate(processes, time.Now())
	})
}

type dropKeysCommand struct {
	// It has no default, since a kitchen's link may last for months, and a guess would lock that kitchen out.
	UnusedFor time.Duration `required:"" placeholder:"DURATION" help:"How long your longest token lasts, such as 720h."`
	inDeployment
}

// Validate is called by the parser.
func (c *dropKeysCommand) Validate() error {
	if c.UnusedFor < 0 {
		return errors.New("--unused-for must not be negative")
	}
	return nil
}

// Run drops the keys that have signed nothing for that long.
func (c *dropKeysCommand) Run() error {
	return c.changeKeys(func(keys *deploy.Keys) (*deploy.KeysReport, error) { return keys.Drop(c.UnusedFor, time.Now()) })
}

type revokeKeysCommand struct {
	inDeployment
	Yes bool `help:"Agree that everybody will need a new token."`
}

// Validate is called by the parser.
func (c *revokeKeysCommand) Validate() error {
	if !c.Yes {
		return errors.New("this signs out every customer, kitchen and courier. If a key has leaked, add --yes; " +
			"otherwise use \"tiffin keys rotate\"")
	}
	return nil
}

// Run leaves one new key and no other.
func (c *revokeKeysCommand) Run() error {
	return c.changeKeys(func(keys *deploy.Keys) (*deploy.KeysReport, error) { return keys.Revoke(time.Now()) })
}
