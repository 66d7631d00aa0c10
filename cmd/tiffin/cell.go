package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"tiffin/cell"
	"tiffin/cell/datadir"
	"tiffin/configs"
	"tiffin/httpd"
)

const nodeDrainTime = 3 * time.Second

type cellCommand struct {
	Config     string `required:"" placeholder:"FILE" help:"The node's TOML file."`
	FoundAgain bool   `help:"If every node is empty, found a new city with no orders, although this city has existed."`
	MarkerDir  string `placeholder:"D" help:"Where to record that the city exists, apart from its data. By default, beside the TOML file."`
}

// Run serves until ctx ends or the node fails. A node that stops only to fetch a peer's state is restarted in this process.
func (c *cellCommand) Run(ctx context.Context) error {
	hangUps := catchHangUps()
	go tuneGC(ctx)
	for {
		if err := c.serve(ctx, hangUps); !errors.Is(err, datadir.ErrRestart) || ctx.Err() != nil {
			return err
		}
	}
}

func (c *cellCommand) serve(ctx context.Context, hangUps <-chan os.Signal) error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	log, level := newLogger(config.Log)
	log = log.With("node", config.ID)
	node, err := cell.Start(cell.Options{
		Config:     config,
		Log:        log,
		Format:     httpd.MessageFormat(&config.City),
		FoundAgain: c.FoundAgain,
		MarkerDir:  c.MarkerDir,
	})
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
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go reloadOn(serving, hangUps, log, func() ([]string, error) {
		next, err := configs.LoadNode(c.Config)
		if err != nil {
			return nil, err
		}
		level.Set(next.Log.Threshold())
		err = server.UseKeys(next.Auth)
		// These two have just been applied, so a change to them needs no restart.
		next.Auth = config.Auth
		next.Log.Level = config.Log.Level
		return changedKeys(config, next), err
	})

	go func() {
		defer stop()
		select {
		case <-node.Failed():
		case <-ctx.Done():
			// Hand over before draining, so that the city has a leader meanwhile and this node can name it to routers.
			node.HandOver()
		}
	}()
	err = serveUntil(serving, server, listener, nodeDrainTime, log)
	stopMonitor()
	return errors.Join(err, node.Close())
}
