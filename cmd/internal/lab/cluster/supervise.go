package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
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

// supervise follows a process from one instance to the next, until the cluster stops.
func (c *Cluster) supervise(p *process) {
	inst := p.current()
	for {
		select {
		case <-inst.exited:
		case <-c.running.Done():
			return
		}
		c.report(Event{ID: p.id, City: p.city, PID: inst.os.Pid, Cause: inst.cause})
		inst = c.nextInstance(p, inst)
		if inst == nil {
			return
		}
		if p.awaitReady(c.running, inst) == nil {
			c.report(Event{ID: p.id, City: p.city, PID: inst.os.Pid, Ready: true})
		}
	}
}

// nextInstance waits for Restart or for RestartAfter. It returns nil if the cluster stops first.
func (c *Cluster) nextInstance(p *process, dead *instance) *instance {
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
	inst := p.current()
	switch {
	case inst.hasExited():
		return fmt.Errorf("%s is not running: %s", id, inst.cause)
	case sig == syscall.SIGTERM:
		return p.stop()
	}
	if err := inst.signal(sig); err != nil {
		return fmt.Errorf("signal %s: %w", id, err)
	}
	if sig == syscall.SIGKILL {
		<-inst.exited
	}
	return nil
}

// Restart starts a dead process again, and returns once it is ready. A node is ready only with a quorum, so after a
// quorum is lost, restart its nodes concurrently.
func (c *Cluster) Restart(ctx context.Context, id string) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	inst, err := p.launch(c.running)
	if err != nil {
		return err
	}
	return p.awaitReady(ctx, inst)
}

// Upgrade is Restart for a process that began on Options.StartOn. After this it runs on Options.Binary.
func (c *Cluster) Upgrade(ctx context.Context, id string) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.binary = c.options.Binary
	p.mu.Unlock()
	return c.Restart(ctx, id)
}

// AwaitReady returns once a process is ready, or has died.
func (c *Cluster) AwaitReady(ctx context.Context, id string) error {
	p, err := c.process(id)
	if err != nil {
		return err
	}
	return p.awaitReady(ctx, p.current())
}

// RunCommand runs a subcommand of tiffin with a node's config, as an operator would on its host.
// If that fails, the error has all that it printed.
func (c *Cluster) RunCommand(ctx context.Context, nodeID string, args ...string) error {
	command := exec.CommandContext(ctx, c.options.Binary, slices.Concat(args, []string{"--config", c.dir.configFile(nodeID)})...)
	command.Env = childEnvironment()
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that Ctrl-C does not reach it
	printed, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("tiffin %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(printed))
	}
	return nil
}
