package main

import (
	"context"
	"log/slog"

	"tiffin/cmd/internal/lab/sandbox"
)

type sandboxCommand struct {
	Dir    string `default:"./tiffin-sandbox" placeholder:"D" help:"Where to keep the books (default: ${default})."`
	Listen string `default:"127.0.0.1:8090" placeholder:"HOST:PORT" help:"The address to serve on (default: ${default})."`

	Webhook       []string `sep:"none" placeholder:"URL" help:"Send webhooks here. May be repeated."`
	WebhookSecret string   `placeholder:"SECRET" help:"The secret with which to sign webhooks."`
}

// Run serves until ctx ends.
func (c *sandboxCommand) Run(ctx context.Context, log *slog.Logger) error {
	go tuneGC(ctx)
	webhooks := sandbox.Webhooks{URLs: c.Webhook, Secret: c.WebhookSecret}
	return sandbox.Run(ctx, sandbox.Options{Dir: c.Dir, Listen: c.Listen, Webhooks: webhooks}, log)
}
