package router

import (
	"context"
	"sync"
)

// streamGroup counts the open streams, which the server forgets once they are hijacked.
type streamGroup struct {
	mu     sync.Mutex
	closed bool
	open   sync.WaitGroup
}

// start runs a stream in a goroutine of its own, unless wait has been called.
func (g *streamGroup) start(run func()) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.open.Go(run)
	}
	return !g.closed
}

// wait admits no more streams, and returns once those that are open have ended.
func (g *streamGroup) wait(ctx context.Context) error {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()

	ended := make(chan struct{})
	go func() {
		g.open.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
