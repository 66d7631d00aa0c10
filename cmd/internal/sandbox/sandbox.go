// Package sandbox is a local, durable payment provider. It serves the part of
// Stripe's protocol that the gateway uses, so that the demo and the tests run the
// production payment path, and it shows its own books at GET /sandbox/payments.
//
// It is one account: any test key is accepted, and all of them share the books
// and the idempotency keys. The payment method decides what happens to a call.
package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

// slowCardDelay is how long pm_sandbox_slow keeps an authorisation waiting.
const slowCardDelay = 3 * time.Second

// Sandbox is the provider. It is safe for concurrent use.
type Sandbox struct {
	store  store
	routes *http.ServeMux
	// running holds the idempotency keys whose first call has yet to end.
	running sync.Map
	// after is time.After, except in tests.
	after     func(time.Duration) <-chan time.Time
	closed    chan struct{}
	closeOnce sync.Once
}

// Open keeps the books in a file in dir, and syncs it before each reply. An empty
// dir keeps them in memory.
func Open(dir string) (*Sandbox, error) {
	s := &Sandbox{after: time.After, closed: make(chan struct{})}
	s.routes = s.newRoutes()
	if dir == "" {
		s.store = newMemoryStore()
		return s, nil
	}
	disk, err := openDiskStore(dir)
	if err != nil {
		return nil, err
	}
	s.store = disk
	return s, nil
}

// Close cuts short any slow calls and releases the file.
func (s *Sandbox) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	return s.store.close()
}

// Run serves the sandbox in dir on the address listen until ctx ends.
func Run(ctx context.Context, dir, listen string, log *slog.Logger) error {
	s, err := Open(dir)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		_ = s.Close()
		return fmt.Errorf("start the payment sandbox: %w", err)
	}
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	// There is nothing to drain: a call that is cut off is retried under its key.
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()

	log.Info("payment sandbox listening", "address", listener.Addr().String(), "dir", dir)
	err = server.Serve(listener)
	if ctx.Err() == nil {
		_ = server.Close()
		_ = s.Close()
		return fmt.Errorf("serve the payment sandbox: %w", err)
	}
	return s.Close()
}
