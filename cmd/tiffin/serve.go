package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"
	"time"

	"tiffin/configs"
)

type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

// serveUntil serves until ctx ends, and then gives the requests under way some time to finish.
func serveUntil(ctx context.Context, s server, listener net.Listener, drainFor time.Duration, log *slog.Logger) (err error) {
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	select {
	case err = <-served:
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainFor)
	defer cancel()
	stopErr := s.Shutdown(drain)
	if errors.Is(stopErr, context.DeadlineExceeded) {
		log.Warn("stopped with connections still open")
		return err
	}
	return errors.Join(err, stopErr)
}

// listen binds a process's address. If there is a monitorAddress, it also starts serving monitor there.
func listen(address, monitorAddress string, monitor server) (_ net.Listener, stopMonitor func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("listen: %w", err)
	} else if monitorAddress == "" {
		return listener, func() {}, nil
	}
	monitored, err := net.Listen("tcp", monitorAddress)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("monitor_listen: %w", err), listener.Close())
	}
	go func() { _ = monitor.Serve(monitored) }() // if this fails, Prometheus reports the target as down
	return listener, func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = monitor.Shutdown(ctx)
	}, nil
}

func newLogger(config configs.Log) (*slog.Logger, *slog.LevelVar) {
	level := new(slog.LevelVar)
	level.Set(config.Threshold())
	if config.Format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})), level
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})), level
}

// catchHangUps delivers SIGHUP to a channel. Call it first, or the signal would end a process that is still starting.
func catchHangUps() <-chan os.Signal {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	return hangUps
}

func reloadOn(ctx context.Context, hangUps <-chan os.Signal, log *slog.Logger, reload func() (needRestart []string, err error)) {
	for {
		select {
		case <-hangUps:
		case <-ctx.Done():
			return
		}
		needRestart, err := reload()
		switch {
		case err != nil:
			log.Error("the config was refused, and the one before stays in force", "cause", err)
		case len(needRestart) > 0:
			log.Warn("the config was reloaded, but some of what has changed takes a restart", "keys", needRestart)
		default:
			log.Info("the config was reloaded")
		}
	}
}

// changedKeys names the top-level keys and tables in which two configs differ.
func changedKeys[Config any](before, after Config) (keys []string) {
	for field, was := range reflect.ValueOf(before).Fields() {
		if !reflect.DeepEqual(was.Interface(), reflect.ValueOf(after).FieldByIndex(field.Index).Interface()) {
			key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			keys = append(keys, strings.ReplaceAll(key, "-", strings.ToLower(field.Name)))
		}
	}
	return keys
}
