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
	go tuneGC(ctx)
	config, err := configs.LoadRouter(c.Config)
	if err != nil {
		return err
	}
	log, level := newLogger(config.Log)
	handler, err := router.New(config, log)
	if err != nil {
		return err
	}
	listener, stopMonitor, err := listen(config.Listen, config.MonitorListen, handler.Monitor())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Config, err)
	}
	defer stopMonitor()
	log.Info("the router is listening", "address", listener.Addr().String(), "cities", len(config.Cells), "release", configs.Release())
	go reloadOn(ctx, hangUps, log, func() ([]string, error) {
		var next configs.Router
		err := handler.Reload(func() (_ configs.Router, err error) {
			next, err = configs.LoadRouter(c.Config)
			return next, err
		})
		if err != nil {
			return nil, err
		}
		level.Set(next.Log.Threshold())
		return changedKeys(afterReload(config, next), next), nil
	})
	// A request that has only just arrived may need all of its retries.
	return serveUntil(ctx, handler, listener, time.Duration(config.RetryFor)+2*time.Second, log)
}

// afterReload returns the configuration in force once a router that started with one has reloaded next.
func afterReload(started, next configs.Router) configs.Router {
	inForce := started
	inForce.Cells = next.Cells
	inForce.Auth = next.Auth
	inForce.Limits = next.Limits
	inForce.Limits.ClientTimeout = started.Limits.ClientTimeout
	inForce.CacheMiB = next.CacheMiB
	inForce.Log.Level = next.Log.Level
	inForce.Console = next.Console
	inForce.CORSOrigins = next.CORSOrigins
	return inForce
}
