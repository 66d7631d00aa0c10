package httpd

import (
	"context"
	"errors"

	"tiffin/httpd/view"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// A function that reads the state holds its read lock, which keeps new log entries from being applied.
// It must therefore be quick, and must not call the node.

// view calls read with this node's copy of the state as it is, which may be out of date.
func (c *call) view(read func(view.Viewer)) {
	now := c.node.Now()
	c.node.View(func(city *state.View) {
		read(view.Viewer{State: city, Actor: c.caller.Actor, Now: now, Money: c.config.City.MoneyStyle()})
	})
}

// readLocal makes a reply from this node's copy of the state as it is, which may be out of date.
func readLocal[Reply any](c *call, read func(view.Viewer) (Reply, error)) (reply Reply, err error) {
	c.view(func(v view.Viewer) { reply, err = read(v) })
	return reply, err
}

// catchUp waits until this node's state has everything that the cell has committed, unless the caller has asked for
// ?stale=true.
func (c *call) catchUp() error {
	stale, err := c.wantsStale()
	if err != nil || stale {
		return err
	}
	return c.node.CatchUp(context.Background())
}

// readLatest is a linearizable read, unless the caller has asked for ?stale=true.
func readLatest[Reply any](c *call, read func(view.Viewer) (Reply, error)) (reply Reply, err error) {
	if err := c.catchUp(); err != nil {
		return reply, err
	}
	return readLocal(c, read)
}

// readReplica is a read that needs no leader, except to make sure that something really does not exist.
func readReplica[Reply any](c *call, read func(view.Viewer) (Reply, error)) (Reply, error) {
	reply, err := readLocal(c, read)
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.NotFound {
		return reply, err
	}
	if err := c.node.CatchUp(context.Background()); err != nil {
		return reply, err
	}
	return readLocal(c, read)
}
