package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

// The state is only ever a function of the log. While its log and its votes are intact, a node
// may therefore take any replica's state in place of its own, with no risk to Raft.

// fetchTimeout is long enough for peers that are starting at the same time.
const fetchTimeout = 10 * time.Second

// rebuildState deals with a state that is behind its snapshot. If the log still starts at its first entry,
// Raft can replay it. Otherwise the state must come from a peer.
func (s *Startup) rebuildState(ctx context.Context, cause error) error {
	if first, err := s.Logs.FirstIndex(); err != nil || first == 1 {
		s.Log.Warn("rebuilding the state from the log", "cause", cause)
		return errors.Join(err, s.Snapshots.RemoveAll())
	}
	return s.fetchState(ctx, cause, s.verifySnapshot)
}

// replaceForkedState takes a peer's state in place of one that was outvoted.
// The log cannot rebuild it, since the cause of the fork may lie in an entry.
func (s *Startup) replaceForkedState(ctx context.Context) error {
	if cause := s.checkPastFork(); cause != nil {
		return s.fetchState(ctx, cause, s.checkPastFork)
	}
	return nil
}

func (s *Startup) checkPastFork() error {
	var applied uint64
	s.Replica.View(func(view *state.View) { applied = view.Applied() })
	if applied < s.ForkIndex {
		return fmt.Errorf("the state is missing or old, and the log cannot rebuild it, since this node once forked by entry %d",
			s.ForkIndex)
	}
	return nil
}

// fetchState takes the state of any peer that passes a check.
func (s *Startup) fetchState(ctx context.Context, cause error, check func() error) error {
	peers := s.knownPeers()
	if len(peers) == 0 {
		return fmt.Errorf("%w; the log no longer goes back that far, and a cell of one has no peer to ask", cause)
	}
	s.Log.Warn("asking the peers for their state", "cause", cause)
	// The timeout ends only the retries. A transfer that is under way may take longer.
	retrying, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	for {
		err := s.fetcher().FromAny(ctx, peers, check)
		if err == nil {
			return nil
		}
		if wait.Sleep(retrying, fetchTimeout/50) {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx) // The node has failed meanwhile, as it does when the state cannot fit.
		}
		return fmt.Errorf("%w; no peer could give its own, so start the node again once one runs: %w", cause, err)
	}
}

// knownPeers returns the other members without asking Raft, which has not started.
// The config file is not enough, since it may name only the cell's founders.
func (s *Startup) knownPeers() (peers []configs.Member) {
	for _, member := range peer.MembersOf(s.loggedConfiguration(), s.Config.Members) {
		if member.ID != s.Config.ID {
			peers = append(peers, member.Member)
		}
	}
	// The log is not enough either, since the cell may have changed while this node was away.
	for _, listed := range s.Config.Members {
		if listed.ID != s.Config.ID && !slices.Contains(peers, listed) {
			peers = append(peers, listed)
		}
	}
	return peers
}

// loggedConfiguration returns the latest configuration in the snapshot and the entries after it.
func (s *Startup) loggedConfiguration() (latest raft.Configuration) {
	first := uint64(1)
	if newestFirst, _ := s.Snapshots.List(); len(newestFirst) > 0 {
		latest = newestFirst[0].Configuration
		first = newestFirst[0].Index + 1
	}
	for index := first; ; index++ {
		var entry raft.Log
		if err := s.Logs.GetLog(index, &entry); err != nil {
			return latest
		}
		if entry.Type == raft.LogConfiguration {
			latest = raft.DecodeConfiguration(entry.Data)
		}
	}
}
