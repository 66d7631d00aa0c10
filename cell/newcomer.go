package cell

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
)

// A node that starts empty may have been wiped, and have forgotten its term, its vote and
// entries that it acknowledged. So it first asks every other member, and hears no leader
// until it has the highest of their terms. It then neither gives nor seeks a vote until it
// has caught up, unless all were empty: that is a new cell.

var (
	newcomerKey = []byte("Newcomer")
	errNewcomer = errors.New("this node started empty, and takes no part in elections until it has caught up")
)

// Past is what a node tells one that has started empty.
type Past struct {
	Term       uint64
	HasHistory bool
}

type newcomer struct {
	stable   raft.StableStore
	asking   atomic.Bool
	catching atomic.Bool
}

func loadNewcomer(logs *disk.Log, startsEmpty bool) (n *newcomer, err error) {
	if startsEmpty {
		err = logs.SetUint64(newcomerKey, 1)
	}
	marked, _ := logs.GetUint64(newcomerKey) // a missing key is an error
	n = &newcomer{stable: logs}
	n.asking.Store(marked == 1)
	n.catching.Store(marked == 1)
	return n, err
}

// A failure to write ends the node.
func (n *newcomer) settle() { n.catching.Store(n.stable.SetUint64(newcomerKey, 0) != nil) }

// admits tells whether Raft may see or send a request.
func (n *newcomer) admits(request any) bool {
	switch request.(type) {
	case *raft.RequestPreVoteRequest, *raft.RequestVoteRequest, *raft.TimeoutNowRequest:
		return !n.catching.Load()
	default:
		return true
	}
}

func (n *Node) past() Past {
	// The first entry only lists the members.
	return Past{Term: n.consensus.CurrentTerm(), HasHistory: n.consensus.LastIndex() > 1}
}

func (n *Node) join() {
	cell := n.past()
	for id, peer := range n.peers.links {
		theirs, err := n.askPast(id, peer)
		if err != nil {
			return
		}
		cell = Past{Term: max(cell.Term, theirs.Term), HasHistory: cell.HasHistory || theirs.HasHistory}
	}
	// Raft takes a later term from any heartbeat, even one that names no leader.
	n.consensus.network.tellSelf(&raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}, Term: cell.Term})
	standing := n.consensus.newcomer
	if !cell.HasHistory {
		standing.settle()
	}
	standing.asking.Store(false)
	_ = n.WaitReady(n.life) // which settles it
}

func (n *Node) askPast(id string, peer *peerLink) (Past, error) {
	const patience = 3 * time.Second
	for complainAt := time.Now().Add(patience); ; {
		ctx, cancel := context.WithTimeout(n.life, peerTimeout)
		theirs := new(Past)
		err := peer.call(ctx, "Past", true, theirs)
		if cancel(); err == nil {
			return *theirs, nil
		}
		if time.Now().After(complainAt) {
			n.log.Warn("this node started empty, and waits to hear from every member", "missing", id, "error", err)
			complainAt = time.Now().Add(10 * patience)
		}
		if !pause(n.life, retryPause) {
			return Past{}, err
		}
	}
}
