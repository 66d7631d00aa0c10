package consensus

import (
	"errors"
	"sync/atomic"

	"github.com/hashicorp/raft"
)

var (
	newcomerKey = []byte("Newcomer") // in the stable store; 1 until the node has caught up
	errNewcomer = errors.New("this node started empty, and takes no part in elections until it has caught up")
)

// Newcomer holds back a node that started empty. Such a node may have been wiped, and have forgotten
// its term, its vote and entries that it acknowledged. So it goes through two stages:
//
//  1. It asks every other voter for its term, and hears no leader until it has taken the highest.
//     If the leader does not count it among the voters, it has nothing to forget, and need not wait for the rest.
//  2. It neither gives nor seeks a vote until it has caught up. If all were empty, the cell is new, and it skips this.
//
// A node that restarts before the end of the second stage begins again with the first.
type Newcomer struct {
	stable     raft.StableStore
	asking     atomic.Bool
	catchingUp atomic.Bool
	objection  atomic.Value // a string
}

func loadNewcomer(stable raft.StableStore, startsEmpty bool) (*Newcomer, error) {
	if startsEmpty {
		if err := stable.SetUint64(newcomerKey, 1); err != nil {
			return nil, err
		}
	}
	n := &Newcomer{stable: stable}
	// The error only says that the key is missing.
	if marked, _ := stable.GetUint64(newcomerKey); marked == 1 {
		n.asking.Store(true)
		n.Abstain()
	}
	return n, nil
}

// IsAsking is true during the first stage.
func (n *Newcomer) IsAsking() bool { return n.asking.Load() }

// IsCatchingUp is true during both stages.
func (n *Newcomer) IsCatchingUp() bool { return n.catchingUp.Load() }

// Objection is why the node waits instead of founding the city. It is "" once a member with a history has been heard.
func (n *Newcomer) Objection() string {
	objection, _ := n.objection.Load().(string)
	return objection
}

// Abstain keeps the node out of elections until it has next caught up.
func (n *Newcomer) Abstain() { n.catchingUp.Store(true) }

// finish lets the node vote, provided that this could be saved. A failure to write ends the node.
func (n *Newcomer) finish() {
	err := n.stable.SetUint64(newcomerKey, 0)
	n.catchingUp.Store(err != nil)
}

// allows tells whether Raft may see or send a request.
func (n *Newcomer) allows(request any) bool {
	switch request.(type) {
	case *raft.RequestPreVoteRequest, *raft.RequestVoteRequest, *raft.TimeoutNowRequest:
		return !n.IsCatchingUp()
	default:
		return true
	}
}

// ConfirmCaughtUp is called once the state has reached a leader's read index. It tells whether the node
// counts as caught up, and if so lets a newcomer vote.
func (r *Raft) ConfirmCaughtUp(readIndex uint64) bool {
	if !r.Newcomer.IsCatchingUp() {
		return true
	}
	// A state that came as a snapshot may be further on than the log, and it is the log that decides votes.
	if r.Newcomer.IsAsking() || r.LastIndex() < readIndex {
		return false
	}
	r.Newcomer.finish()
	return true
}
