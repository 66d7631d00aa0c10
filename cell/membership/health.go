package membership

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"tiffin/cell/consensus"
	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

const (
	pollInterval = 250 * time.Millisecond
	// reportTimeout is shorter than a router's attempt, so that a silent member does not fail the request.
	reportTimeout = 700 * time.Millisecond
)

// Health is a member with its report, or with why it gave none.
type Health struct {
	peer.Member
	Report  peer.Report
	Failure string
}

func (h *Health) isHealthy() bool {
	return h.Failure == "" && !h.Report.Catching && !h.Report.DiskStuck
}

// LatestVersion is the highest cell version that the member can follow. The first release does not report one.
func (h *Health) LatestVersion() int { return cmp.Or(h.Report.LatestVersion, state.Version1) }

// FailuresTolerable is how many more members may fail. Below 0 there is no majority.
func FailuresTolerable(healths []Health) int {
	voters, healthy := 0, 0
	for i := range healths {
		if !healths[i].Voter {
			continue
		}
		voters++
		if healths[i].isHealthy() {
			healthy++
		}
	}
	majority := voters/2 + 1
	return healthy - majority
}

// Monitor asks members how they are. It works on any node, with or without a leader.
type Monitor struct {
	Raft      *consensus.Raft
	Config    configs.Node
	OwnReport func() peer.Report
	// Fail must end the node.
	Fail func(error)
}

// Healths asks every member how it is.
func (m *Monitor) Healths(ctx context.Context) []Health {
	members := m.Raft.Peers.Members()
	healths := make([]Health, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() { healths[i] = m.health(ctx, member) })
	}
	asking.Wait()
	return healths
}

func (m *Monitor) health(ctx context.Context, member peer.Member) Health {
	if member.ID == m.Config.ID {
		return Health{Member: member, Report: m.OwnReport()}
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	link := m.Raft.Peers.Link(member.Member)
	report, err := link.Report(ctx)
	if err != nil && ctx.Err() == nil {
		// The call may have failed only because its connection was old.
		report, err = link.Report(ctx)
	}
	if err != nil {
		return Health{Member: member, Failure: err.Error()}
	}
	return Health{Member: member, Report: report}
}

// WatchForRemoval polls one peer until ctx ends, and ends this node if that peer leads and has removed it.
func (m *Monitor) WatchForRemoval(ctx context.Context, link *peer.Link) {
	wait.Every(ctx, pollInterval, func() {
		// These are read before asking, or a report from before this node was added could pass for a later one.
		term := m.Raft.CurrentTerm()
		hasBelonged := m.Raft.HasHistory()

		attempt, cancel := context.WithTimeout(ctx, peer.Timeout)
		defer cancel()
		report, err := link.Report(attempt)
		if err != nil {
			return
		}
		_, isMember := peer.Find(report.Members, m.Config.ID)
		isCurrentLeader := report.Role == "leader" && report.Term >= term
		if hasBelonged && isCurrentLeader && !isMember {
			m.Fail(fmt.Errorf("%s has been removed from its cell; stop it for good, or empty %s and add it again",
				m.Config.ID, m.Config.DataDir))
		}
	})
}
