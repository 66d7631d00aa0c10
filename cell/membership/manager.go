// Package membership finds out how a cell's members are, and adds and removes them safely.
//
// [Monitor] runs on every node, and collects each member's [Health]. [Manager] runs on the leader, and refuses
// a change that those healths show to be unsafe. Package peer has the list of members itself.
package membership

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/consensus"
	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

const (
	mostMembers = 7
	// nearlyCaughtUp is how many entries behind a new member may be, under load, and still get its vote.
	nearlyCaughtUp = 256
	changeTimeout  = 5 * time.Second
)

// Manager changes the members during one term of leadership.
type Manager struct {
	*Monitor
	Log         *slog.Logger
	CellVersion func() int
	// HandOver passes leadership to any other voter, and HandOverTo to one of the candidates.
	HandOver   func()
	HandOverTo func(candidates []peer.Member) error
	// Record is told of each change just before it is made. If it fails, the change is not made.
	Record func(context.Context, Change) error

	changing sync.Mutex
}

// Exclusively asks every member how it is, and calls work with the answers. No other change of members runs meanwhile.
func (m *Manager) Exclusively(ctx context.Context, work func(healths []Health) error) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	m.Raft.Peers.Refresh()
	defer m.Raft.Peers.Refresh()
	return work(m.Healths(ctx))
}

// Add adds a node that is running and empty. It gets its vote once it has caught up. Adding it again changes nothing.
func (m *Manager) Add(ctx context.Context, member configs.Member) error {
	listed := m.Config.Members
	if i := slices.IndexFunc(listed, func(other configs.Member) bool { return other.ID == member.ID }); i >= 0 {
		member.Raft = cmp.Or(member.Raft, listed[i].Raft)
		member.URL = cmp.Or(member.URL, listed[i].URL)
	}
	return m.Exclusively(ctx, func([]Health) error {
		members := m.Raft.Peers.Members()
		// Check also rewrites the URL as the log spells it, so it must come before the comparison.
		malformed := member.Check(m.Config.TLS)
		if known, isMember := peer.Find(members, member.ID); isMember {
			if member.Raft == "" || known.Member == member {
				return nil
			}
			return refusal.New(refusal.WrongState,
				"member: %s is a member already, at %s; remove it first, or give the new node another id", member.ID, known.Raft)
		}
		if malformed != nil {
			return refusal.New(refusal.InvalidRequest, "%v", malformed)
		}
		health := m.health(ctx, peer.Member{Member: member})
		if err := checkCanJoin(&health, len(members), m.CellVersion()); err != nil {
			return err
		}
		if err := m.recordAdding(ctx, member.ID); err != nil {
			return err
		}
		m.Log.Info("adding a member", "member", member.ID)
		return await(m.Raft.AddNonvoter(raft.ServerID(member.ID), peer.RaftAddress(member), 0, changeTimeout))
	})
}

func checkCanJoin(joiner *Health, members, cellVersion int) error {
	switch {
	case members >= mostMembers:
		return refusal.New(refusal.WrongState, "member: a cell has %d members at most", mostMembers)
	case joiner.Failure != "":
		return refusal.New(refusal.WrongState,
			"raft: no node of this cell answers at %s (%s); start it first, with an empty data_dir", joiner.Raft, joiner.Failure)
	case joiner.Report.ID != joiner.ID:
		return refusal.New(refusal.WrongState, "raft: the node at %s is %s, not %s", joiner.Raft, joiner.Report.ID, joiner.ID)
	case joiner.Report.HasBelonged:
		return refusal.New(refusal.WrongState, "member: %s has data already; empty its data_dir, and start it again", joiner.ID)
	case joiner.LatestVersion() < cellVersion:
		return refusal.New(refusal.WrongState,
			"member: %s runs release %s, which is too old for a cell of version %d; upgrade it first",
			joiner.ID, joiner.Report.Release, cellVersion)
	}
	return nil
}

// KeepPromoting calls PromoteCaughtUp regularly, until ctx ends.
func (m *Manager) KeepPromoting(ctx context.Context) {
	wait.Every(ctx, pollInterval, func() { m.PromoteCaughtUp(ctx) })
}

// PromoteCaughtUp gives a vote to one new member that has caught up.
// Members join without one, since Raft's AddVoter does not wait for them to catch up.
func (m *Manager) PromoteCaughtUp(ctx context.Context) {
	if !slices.ContainsFunc(m.Raft.Peers.Members(), func(member peer.Member) bool { return !member.Voter }) {
		return
	}
	committed := m.Raft.CommitIndex()
	// After a failure, the next call tries again.
	_ = m.Exclusively(ctx, func(healths []Health) error {
		for _, h := range healths {
			if !h.Voter && h.isHealthy() && h.Report.Applied+nearlyCaughtUp >= committed {
				m.Log.Info("a new member has caught up, and gets its vote", "member", h.ID)
				return await(m.Raft.AddVoter(raft.ServerID(h.ID), peer.RaftAddress(h.Member.Member), 0, changeTimeout))
			}
		}
		return nil
	})
}

// Remove takes a node out, unless the rest could not go on without it. Removing it again changes nothing.
func (m *Manager) Remove(ctx context.Context, id string) error {
	return m.Exclusively(ctx, func(healths []Health) error {
		rest := slices.DeleteFunc(slices.Clone(healths), func(h Health) bool { return h.ID == id })
		switch {
		case len(rest) == len(healths):
			return nil
		case FailuresTolerable(rest) < 0:
			return refusal.New(refusal.WrongState,
				"member: without %s, too few members are running to keep a majority; remove those that are down first", id)
		case id == m.Config.ID:
			m.HandOver()
			return consensus.ErrNotLeader // The request is then sent to the next leader.
		}
		if err := m.recordRemoving(ctx, id); err != nil {
			return err
		}
		m.Log.Info("removing a member", "member", id)
		return await(m.Raft.RemoveServer(raft.ServerID(id), 0, changeTimeout))
	})
}

// TransferLeader makes a member the leader. If that is this node, it changes nothing.
func (m *Manager) TransferLeader(ctx context.Context, id string) error {
	return m.Exclusively(ctx, func(healths []Health) error {
		if id == m.Config.ID {
			return nil
		}
		i := slices.IndexFunc(healths, func(h Health) bool { return h.ID == id })
		if i < 0 {
			return refusal.New(refusal.NotFound, "member: there is no member %.100q", id)
		}
		if !healths[i].Voter || !healths[i].isHealthy() {
			return refusal.New(refusal.WrongState, "member: %s is down or still catching up", id)
		}
		if err := m.recordTransfer(ctx, id); err != nil {
			return err
		}
		if err := m.HandOverTo([]peer.Member{healths[i].Member}); err != nil {
			return cutShort(err)
		}
		return consensus.ErrNotLeader // Only the new leader can say that it worked.
	})
}

// await waits for a change, but not for ever, since Raft does not answer every future once it stops leading.
func await(change raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- change.Error() }()
	select {
	case err := <-done:
		if err != nil {
			return cutShort(err)
		}
		return nil
	case <-time.After(changeTimeout):
		return consensus.ErrOutcomeUnknown
	}
}

func cutShort(cause error) error {
	return refusal.New(refusal.Unavailable, "the change was cut short, and may be repeated: %v", cause)
}
