package cell

import (
	"context"
	"sync"
	"time"
)

// signal wakes one worker. Wakes that come while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// broadcast wakes everyone who waits for a condition to change.
type broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

func (b *broadcast) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// await returns once holds does, or ctx ends.
func (b *broadcast) await(ctx context.Context, holds func() bool) error {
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

// every calls work at an interval until ctx ends.
func every(ctx context.Context, interval time.Duration, work func()) {
	for pause(ctx, interval) {
		work()
	}
}

// pause waits for a while, and tells whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
