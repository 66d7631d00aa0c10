package main

import (
	"errors"
	"strings"
	"time"

	"tiffin/cmd/internal/client"
)

// remote is how a command reaches a running deployment.
type remote struct {
	URL   string `default:"http://127.0.0.1:8080" env:"TIFFIN_URL" placeholder:"ROUTER" help:"The router (default: ${default})."`
	Token string `env:"TIFFIN_TOKEN" placeholder:"JWT" help:"A token, such as \"tiffin token\" mints."`
}

func (r *remote) check() error {
	switch {
	case !strings.HasPrefix(r.URL, "http://") && !strings.HasPrefix(r.URL, "https://"):
		return errors.New("--url must start with http:// or https://")
	case r.Token == "":
		return errors.New("give a token with --token or TIFFIN_TOKEN")
	}
	return nil
}

func (r *remote) caller() *client.Caller {
	const patience = 15 * time.Second
	return client.New(r.URL, "").Within(patience).Bearing(strings.TrimSpace(r.Token))
}
