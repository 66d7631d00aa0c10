package cluster

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

// Event is a process's death, or its being ready again.
type Event struct {
	ID    string // a node's id, "router" or "sandbox"
	City  string // nodes only
	PID   int
	Ready bool   // false: it died
	Cause string // of a death: the signal, or the process's own message
}

// supervise follows a process from life to life until the cluster stops.
func (c *Cluster) supervise(p *process) {
	for l := p.current(); ; {
		select {
		case <-l.over:
		case <-c.running.Done():
			return
		}
		c.report(Event{ID: p.id, City: p.city, PID: l.os.Pid, Cause: l.cause})
		if l = c.nextLife(p, l); l == nil {
			return
		}
		if p.awaitReady(c.running, l) == nil {
			c.report(Event{ID: p.id, City: p.city, PID: l.os.Pid, Ready: true})
		}
	}
}

// nextLife waits for Restart or for RestartAfter. It returns nil if the cluster stops first.
func (c *Cluster) nextLife(p *process, dead *life) *life {
	for p.current() == dead {
		var due <-chan time.Time
		if c.options.RestartAfter > 0 {
			due = time.After(c.options.RestartAfter)
		}
		select {
		case <-c.running.Done():
			return nil
		case <-p.relaunched:
		case <-due:
			if _, err := p.launch(c.running); err != nil && !errors.Is(err, errAlive) {
				c.report(Event{ID: p.id, City: p.city, PID: dead.os.Pid, Cause: err.Error()})
			}
		}
	}
	return p.current()
}

func (c *Cluster) report(event Event) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	if c.options.OnChange != nil && c.running.Err() == nil {
		c.options.OnChange(event)
	}
}

// Signal sends a signal to a process. After SIGKILL or SIGTERM it returns once the process is gone.
func (c *Cluster) Signal(id string, sig syscall.Signal) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	l := p.current()
	switch {
	case l.isOver():
		return fmt.Errorf("%s is not running: %s", id, l.cause)
	case sig == syscall.SIGTERM:
		return p.stop()
	}
	if err := l.signal(sig); err != nil {
		return fmt.Errorf("signal %s: %w", id, err)
	}
	if sig == syscall.SIGKILL {
		<-l.over
	}
	return nil
}

// Restart starts a dead process again, and returns once it is ready. For a node that takes a
// quorum, so after losing one, restart its nodes concurrently.
func (c *Cluster) Restart(ctx context.Context, id string) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	l, err := p.launch(c.running)
	if err != nil {
		return err
	}
	return p.awaitReady(ctx, l)
}

// AwaitReady returns once a process is ready, or has died.
func (c *Cluster) AwaitReady(ctx context.Context, id string) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	return p.awaitReady(ctx, p.current())
}
