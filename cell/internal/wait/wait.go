// Package wait has the small tools with which a node's goroutines sleep, repeat work and wake each other.
package wait

import (
	"context"
	"sync"
	"time"
)

// RetryPause is how long to sleep before trying again what has just failed.
const RetryPause = 20 * time.Millisecond

// Sleep waits for d and returns true, or returns false as soon as ctx ends.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Every sleeps for an interval and then calls work, until ctx ends.
func Every(ctx context.Context, interval time.Duration, work func()) {
	for Sleep(ctx, interval) {
		work()
	}
}

// NowAndEvery is like Every, but makes its first call at once.
func NowAndEvery(ctx context.Context, interval time.Duration, work func()) {
	if ctx.Err() == nil {
		work()
		Every(ctx, interval, work)
	}
}

// Retry calls try until it succeeds, and returns false if ctx ends first.
func Retry(ctx context.Context, try func() error) bool {
	for try() != nil {
		if !Sleep(ctx, RetryPause) {
			return false
		}
	}
	return true
}

// Signal wakes one worker. All notifications that come while the worker is busy count as one.
type Signal chan struct{}

// NewSignal returns a signal that has not been notified.
func NewSignal() Signal { return make(Signal, 1) }

// Notify never blocks. On a nil Signal it does nothing.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Broadcast wakes everyone who waits for a condition. Its zero value is ready to use.
type Broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

// Notify makes every waiter check its condition again.
func (b *Broadcast) Notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// Until returns once the condition holds, or with an error once ctx ends.
func (b *Broadcast) Until(ctx context.Context, holds func() bool) error {
	for {
		b.mu.Lock()
		if b.next == nil {
			b.next = make(chan struct{})
		}
		next := b.next
		b.mu.Unlock()
		if holds() {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
