package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"tiffin/configs"
	"tiffin/router"
)

type routerCommand struct {
	Config string `required:"" placeholder:"FILE" help:"The router's TOML file."`
}

// Run serves until ctx ends, and then lets the requests under way finish.
func (c *routerCommand) Run(ctx context.Context, log *slog.Logger) error {
	config, err := configs.LoadRouter(c.Config)
	if err != nil {
		return err
	}
	front, err := router.New(config, log)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%s: listen: %w", c.Config, err)
	}
	log.Info("the router is listening", "address", listener.Addr().String(), "cities", len(config.Cells))
	// A request that has only just arrived may need all of its retries.
	return serveUntil(ctx, front, listener, time.Duration(config.RetryFor)+2*time.Second, log)
}
