package cell

import (
	"errors"
	"sync"

	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
)

var (
	newcomerKey = []byte("Newcomer")
	errNewcomer = errors.New("this node started empty, and takes no part in elections until it has caught up")
)

// newcomer keeps a node that started empty out of elections until it has caught up. It may
// have been wiped, and its vote could then elect a leader that lacks what it had acknowledged.
// The exception is a cell's very first election, in which every log is empty.
type newcomer struct {
	stable raft.StableStore

	mu             sync.Mutex
	is, sawHistory bool
}

func loadNewcomer(logs *disk.Log, startsEmpty, founded bool) (*newcomer, error) {
	if startsEmpty {
		return &newcomer{stable: logs, is: true}, logs.SetUint64(newcomerKey, 1)
	}
	marked, _ := logs.GetUint64(newcomerKey) // a missing key is an error
	last, err := logs.LastIndex()
	return &newcomer{stable: logs, is: marked == 1, sawHistory: founded || last > 1}, err
}

// mayElect tells whether to ask for or give a vote, binding or not, for a candidate whose log ends at an index.
func (n *newcomer) mayElect(lastIndex uint64, binding bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	// The first entry only lists the members.
	if n.sawHistory = n.sawHistory || lastIndex > 1; n.is && !n.sawHistory && binding {
		n.settleLocked()
	}
	return !n.is || !n.sawHistory
}

func (n *newcomer) waiting() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.is
}

func (n *newcomer) settle() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.settleLocked()
}

// A failure to write ends the node.
func (n *newcomer) settleLocked() { n.is = n.is && n.stable.SetUint64(newcomerKey, 0) != nil }

// admits tells whether Raft may see a request.
func (n *newcomer) admits(request any) bool {
	switch vote := request.(type) {
	case *raft.RequestPreVoteRequest:
		return n.mayElect(vote.LastLogIndex, false)
	case *raft.RequestVoteRequest:
		return n.mayElect(vote.LastLogIndex, true)
	case *raft.AppendEntriesRequest, *raft.InstallSnapshotRequest:
		n.mu.Lock()
		defer n.mu.Unlock()
		n.sawHistory = true
		return true
	default:
		return true
	}
}
