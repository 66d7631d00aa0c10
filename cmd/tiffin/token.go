package main

import (
	"errors"
	"fmt"
	"time"

	"tiffin/configs"
	"tiffin/httpd/auth"
	"tiffin/raftfsm/order"
)

type tokenCommand struct {
	Config string        `required:"" placeholder:"FILE" help:"A node's or router's TOML file, for its signing key."`
	Role   string        `required:"" enum:"customer,restaurant,courier,support,operator" placeholder:"ROLE" help:"One of ${enum}."`
	Sub    string        `required:"" placeholder:"ID" help:"Whose token it is; for a restaurant or courier, its id."`
	Cities []string      `placeholder:"ID" help:"Confine the token to these cities."`
	TTL    time.Duration `default:"24h" placeholder:"DURATION" help:"How long the token is valid (default: ${default})."`
	JSON   bool          `help:"Print {token, expiresAt}."`
}

// Validate is called by the parser.
func (c *tokenCommand) Validate() error {
	if c.TTL < time.Second {
		return errors.New("--ttl must be at least 1s")
	}
	return nil
}

// Run prints one token.
func (c *tokenCommand) Run() error {
	key, err := configs.LoadAuth(c.Config)
	if err != nil {
		return err
	}
	role, _ := order.ParseRole(c.Role)
	expiresAt := time.Now().Add(c.TTL).UTC().Truncate(time.Second)
	token, err := auth.Mint(key.Secret, auth.Caller{Actor: order.Actor{Role: role, ID: c.Sub}, Cities: c.Cities, ExpiresAt: expiresAt})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"token": token, "expiresAt": expiresAt})
	}
	_, err = fmt.Println(token)
	return err
}
