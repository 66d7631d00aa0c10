package main

import (
	"context"
	"log/slog"

	"tiffin/cmd/internal/sandbox"
)

type sandboxCommand struct {
	Dir    string `default:"./tiffin-sandbox" placeholder:"D" help:"Where to keep the books (default: ${default})."`
	Listen string `default:"127.0.0.1:8090" placeholder:"HOST:PORT" help:"The address to serve on (default: ${default})."`
}

// Run serves until ctx ends.
func (c *sandboxCommand) Run(ctx context.Context, log *slog.Logger) error {
	return sandbox.Run(ctx, c.Dir, c.Listen, log)
}
