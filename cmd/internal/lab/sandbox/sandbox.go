// Package sandbox is a local, durable payment provider. It serves the part of
// Stripe's protocol that the gateway uses, so that the demo and the tests run the
// production payment path, and it shows its own books at GET /sandbox/payments.
//
// It is one account: any test key is accepted, and all of them share the books
// and the idempotency keys. The payment method decides what happens to a call.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/configs"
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
	webhooks  *sender
	account   atomic.Pointer[account]
}

// Open keeps the books in a file in dir, and syncs it before each reply. An empty
// dir keeps them in memory.
func Open(dir string) (*Sandbox, error) {
	s := &Sandbox{after: time.After, closed: make(chan struct{}), webhooks: newSender()}
	s.routes = s.newRoutes()
	s.account.Store(&account{})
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

// Close cuts short any slow calls and webhooks, and releases the file.
func (s *Sandbox) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	s.webhooks.close()
	return s.store.close()
}

// Options says where a sandbox keeps its books, and whom it talks to.
type Options struct {
	Dir      string
	Listen   string // "host:port"
	Webhooks Webhooks
	Account  Account
}

// Run serves a sandbox until ctx ends.
func Run(ctx context.Context, options Options, log *slog.Logger) error {
	s, err := Open(options.Dir)
	if err != nil {
		return err
	}
	if err := errors.Join(s.SetWebhooks(options.Webhooks), s.SetAccount(options.Account)); err != nil {
		_ = s.Close()
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.Listen)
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

	log.Info("payment sandbox listening", "address", listener.Addr().String(), "dir", options.Dir)
	err = server.Serve(listener)
	if ctx.Err() == nil {
		_ = server.Close()
		_ = s.Close()
		return fmt.Errorf("serve the payment sandbox: %w", err)
	}
	return s.Close()
}

// Serves tells whether a node's payments go to a sandbox, as far as its config shows.
func Serves(payments configs.Payments) bool {
	return strings.HasPrefix(payments.SecretKey, "sk_test_") && payments.URL != configs.DefaultNode().Payments.URL
}
