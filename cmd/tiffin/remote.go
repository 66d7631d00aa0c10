package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
)

// remote is how a command reaches a running deployment.
type remote struct {
	URL   string `default:"http://127.0.0.1:8080" env:"TIFFIN_URL" placeholder:"ROUTER" help:"The router's URL (default: ${default})."`
	Token string `env:"TIFFIN_TOKEN" placeholder:"JWT" help:"A bearer token, which \"tiffin token\" can make."`
	CA    string `name:"ca" env:"TIFFIN_CA" placeholder:"FILE" help:"The router's certificate authority, if the system does not trust it."`

	timeout time.Duration // of a call, for a command that needs longer than usual
	caller  *client.Caller
}

// Validate is called by the parser.
func (r *remote) Validate() error {
	if err := r.connect(); err != nil || r.Token != "" {
		return err
	}
	return errors.New("give a token with --token or TIFFIN_TOKEN")
}

func (r *remote) connect() error {
	timeout := cmp.Or(r.timeout, 15*time.Second)
	if !strings.HasPrefix(r.URL, "http://") && !strings.HasPrefix(r.URL, "https://") {
		return errors.New("--url must start with http:// or https://")
	}
	security, err := configs.Certificates{CAFile: r.CA}.Load()
	if err != nil {
		return fmt.Errorf("--ca: %w", err)
	}
	r.caller = client.Secured(r.URL, "", security).Within(timeout).Bearing(strings.TrimSpace(r.Token))
	return nil
}

// cities returns the named city or, if named is empty, all of the router's cities.
func (r *remote) cities(named string) (ids []string, err error) {
	if named != "" {
		return []string{named}, nil
	}
	var list api.Cities
	err = r.caller.Do(http.MethodGet, "/cities", "", nil, &list)
	for _, city := range list.Cities {
		ids = append(ids, city.ID)
	}
	return ids, err
}

// inCity holds the flags of a command about one running city.
type inCity struct {
	City string `required:"" env:"TIFFIN_CITY" placeholder:"ID" help:"The city."`
	remote
	JSON bool `help:"Report as JSON."`
}
