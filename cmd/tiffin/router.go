package main

import (
	"context"
	"fmt"
	"time"

	"tiffin/configs"
	"tiffin/router"
)

type routerCommand struct {
	Config string `required:"" placeholder:"FILE" help:"The router's TOML file."`
}

// Run serves until ctx ends, and then lets the requests under way finish.
func (c *routerCommand) Run(ctx context.Context) error {
	hangUps := catchHangUps()
	go collectSeldom(ctx)
	config, err := configs.LoadRouter(c.Config)
	if err != nil {
		return err
	}
	log, level := newLogger(config.Log)
	front, err := router.New(config, log)
	if err != nil {
		return err
	}
	listener, stopMonitor, err := listen(config.Listen, config.MonitorListen, front.Monitor())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Config, err)
	}
	defer stopMonitor()
	log.Info("the router is listening", "address", listener.Addr().String(), "cities", len(config.Cells), "release", configs.Release())
	go reloadOn(ctx, hangUps, log, func() ([]string, error) {
		var next configs.Router
		if err := front.Reload(func() (_ configs.Router, err error) {
			next, err = configs.LoadRouter(c.Config)
			return next, err
		}); err != nil {
			return nil, err
		}
		level.Set(next.Log.Threshold())
		inForce := config
		inForce.Cells, inForce.Auth, inForce.Limits, inForce.CacheMiB, inForce.Log.Level = next.Cells, next.Auth, next.Limits, next.CacheMiB, next.Log.Level
		inForce.Console, inForce.CORSOrigins = next.Console, next.CORSOrigins
		inForce.Limits.ClientTimeout = config.Limits.ClientTimeout
		return changedKeys(inForce, next), nil
	})
	// A request that has only just arrived may need all of its retries.
	return serveUntil(ctx, front, listener, time.Duration(config.RetryFor)+2*time.Second, log)
}
