package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/configs"
	"tiffin/httpd/api"
)

// remote is how a command reaches a running deployment.
type remote struct {
	URL   string `default:"http://127.0.0.1:8080" env:"TIFFIN_URL" placeholder:"ROUTER" help:"The router (default: ${default})."`
	Token string `env:"TIFFIN_TOKEN" placeholder:"JWT" help:"A token, such as \"tiffin token\" mints."`
	CA    string `name:"ca" env:"TIFFIN_CA" placeholder:"FILE" help:"The authority behind the router's certificate, if the system does not know it."`

	caller *client.Caller
}

// Validate is called by the parser.
func (r *remote) Validate() error {
	if err := r.connect(); err != nil || r.Token != "" {
		return err
	}
	return errors.New("give a token with --token or TIFFIN_TOKEN")
}

func (r *remote) connect() error {
	const patience = 15 * time.Second
	if !strings.HasPrefix(r.URL, "http://") && !strings.HasPrefix(r.URL, "https://") {
		return errors.New("--url must start with http:// or https://")
	}
	security, err := configs.Certificates{CAFile: r.CA}.Load()
	if err != nil {
		return fmt.Errorf("--ca: %w", err)
	}
	r.caller = client.Secured(r.URL, "", security).Within(patience).Bearing(strings.TrimSpace(r.Token))
	return nil
}

// cities is the one that is named or, with "", all that the router has.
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

// inCity is the flags of a command about one running city.
type inCity struct {
	City string `required:"" env:"TIFFIN_CITY" placeholder:"ID" help:"The city."`
	remote
	JSON bool `help:"Report as JSON."`
}
