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

	NoMulticapture         bool `help:"Reject authorisations that ask for multicapture, as an account without it may."`
	CallsPerSecond         int  `placeholder:"N" help:"Answer 429 beyond this many requests a second in all (default: no limit)."`
	EndpointCallsPerSecond int  `placeholder:"N" help:"The same for each endpoint."`
}

// Run serves until ctx ends.
func (c *sandboxCommand) Run(ctx context.Context, log *slog.Logger) error {
	go tuneGC(ctx)
	webhooks := sandbox.Webhooks{URLs: c.Webhook, Secret: c.WebhookSecret}
	account := sandbox.Account{
		NoMulticapture:         c.NoMulticapture,
		CallsPerSecond:         c.CallsPerSecond,
		EndpointCallsPerSecond: c.EndpointCallsPerSecond,
	}
	return sandbox.Run(ctx, sandbox.Options{Dir: c.Dir, Listen: c.Listen, Webhooks: webhooks, Account: account}, log)
}
