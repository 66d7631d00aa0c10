package command

import (
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/logtime"
)

// NoteCellChange records in the trail that an operator is changing the cell's members or its leader. Raft makes the change
// itself. The leader logs this just before, since afterwards it may no longer lead.
type NoteCellChange struct {
	Action string          `msg:"1"`
	Member string          `msg:"2"`
	Before activity.Values `msg:"3"`
	After  activity.Values `msg:"4"`
}

var _ = register[NoteCellChange](55)

// retryGap is for how long a change that was cut short counts as the same change when it is tried again.
const retryGap = 60 * logtime.Second

func (*NoteCellChange) check() error { return nil }

func (*NoteCellChange) apply(*txn) error { return nil }

func (c *NoteCellChange) describe(t *txn) *description {
	entry := &activity.Entry{At: t.Now(), Actor: t.Actor, Action: c.Action, Subject: c.Member}
	if latest := t.LatestActivity(); continues(entry, latest.Entry, retryGap) && c.Before.Equal(&latest.Before) {
		return nil
	}
	values := c.Before
	t.OnCommit(func() { values = c.After })
	return &description{action: c.Action, subject: c.Member, read: func() activity.Values { return values }}
}
