package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"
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
