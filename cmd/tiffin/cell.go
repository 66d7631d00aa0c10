package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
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
func (c *cellCommand) Run(ctx context.Context, log *slog.Logger) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	log = log.With("node", config.ID)
	node, err := cell.Start(cell.Options{Config: config, Log: log, Format: httpd.FormatMessage})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return errors.Join(fmt.Errorf("%s: listen: %w", c.Config, err), node.Close())
	}
	log.Info("the node is listening", "city", config.City.ID, "address", listener.Addr().String())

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
	err = serveUntil(serving, httpd.New(node, config, log), listener, nodeDrainTime, log)
	return errors.Join(err, node.Close())
}
