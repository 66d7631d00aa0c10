package main

import (
	"context"
	"os"
	"strings"

	"golang.org/x/term"

	"tiffin/cmd/internal/lab/demo"
	"tiffin/configs"
)

type demoCommand struct {
	Dir  string `default:"./tiffin-demo" placeholder:"D" help:"Where to keep the data, which a later run reuses (default: ${default})."`
	Port uint16 `default:"8080" placeholder:"P" help:"The router's port on loopback; 0 picks a free one (default: ${default})."`

	City []string `sep:"none" placeholder:"FILE" help:"Run this city, empty and idle, instead of the built-in ones. May be repeated."`
}

// Run runs the demo until ctx ends.
func (c *demoCommand) Run(ctx context.Context) error {
	// The shell may hold a real deployment's secrets, which would take the place of the demo's own.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); configs.SetsSecret(entry) {
			_ = os.Unsetenv(name)
		}
	}
	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return demo.Run(ctx, demo.Options{Dir: c.Dir, Port: int(c.Port), CityFiles: c.City, Out: os.Stdout, Colour: colour})
}
