package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tiffin/cell"
	"tiffin/configs"
	"tiffin/httpd"
)

const nodeDrainTime = 3 * time.Second

type cellCommand struct {
	Config string `required:"" placeholder:"FILE" help:"The node's TOML file."`
}

// Run serves until ctx ends or the node fails.
func (c *cellCommand) Run(ctx context.Context) error {
	hangUps := catchHangUps()
	go collectSeldom(ctx)
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	log, level := newLogger(config.Log)
	log = log.With("node", config.ID)
	node, err := cell.Start(cell.Options{Config: config, Log: log, Format: httpd.FormatMessage})
	if err != nil {
		return err
	}
	server, err := httpd.New(node, config, log)
	if err != nil {
		return errors.Join(err, node.Close())
	}
	listener, stopMonitor, err := listen(config.Listen, config.MonitorListen, server.Monitor())
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", c.Config, err), node.Close())
	}
	log.Info("the node is listening", "city", config.City.ID, "address", listener.Addr().String(), "release", configs.Release())
	go reloadOn(ctx, hangUps, log, func() ([]string, error) {
		next, err := configs.LoadNode(c.Config)
		if err != nil {
			return nil, err
		}
		level.Set(next.Log.Threshold())
		err = server.UseKeys(next.Auth)
		next.Auth, next.Log.Level = config.Auth, config.Log.Level
		return changedKeys(config, next), err
	})

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() {
		defer stop()
		select {
		case <-node.Failed():
		case <-ctx.Done():
			// First, so that the city has a leader while this node drains, and names it to routers.
			node.HandOver()
		}
	}()
	err = serveUntil(serving, server, listener, nodeDrainTime, log)
	stopMonitor()
	return errors.Join(err, node.Close())
}
