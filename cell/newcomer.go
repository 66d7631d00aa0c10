package cell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
)

// A node that starts empty may have been wiped, and have forgotten its term, its vote and
// entries that it acknowledged. So it first asks every other voter, and hears no leader
// until it has the highest of their terms. It then neither gives nor seeks a vote until it
// has caught up, unless all were empty: that is a new cell. One that the leader does not count
// among the voters has nothing to forget, and need not wait for the rest.

var (
	newcomerKey = []byte("Newcomer")
	errNewcomer = errors.New("this node started empty, and takes no part in elections until it has caught up")
)

// Past is what a node tells one that has started empty.
type Past struct {
	Term       uint64
	HasHistory bool
	Leads      bool // as a majority has just confirmed
	Members    []Member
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

func (n *Node) past(ctx context.Context) Past {
	// The first entry only lists the members.
	past := Past{Term: n.consensus.CurrentTerm(), HasHistory: n.consensus.LastIndex() > 1, Members: n.readRoster()}
	_, err := n.leaderReadIndex(ctx)
	past.Leads = err == nil
	return past
}

func (n *Node) join() {
	const patience = 3 * time.Second
	heard := map[string]Past{n.config.ID: n.past(n.life)}
	for complainAt := time.Now().Add(patience); ; {
		missing := n.askPasts(heard)
		if len(missing) == 0 {
			break
		} else if time.Now().After(complainAt) {
			n.log.Warn("this node started empty, and waits to hear from every member", "missing", missing)
			complainAt = time.Now().Add(10 * patience)
		}
		if !pause(n.life, retryPause) {
			return
		}
	}
	var cell Past
	for _, theirs := range heard {
		cell = Past{Term: max(cell.Term, theirs.Term), HasHistory: cell.HasHistory || theirs.HasHistory}
	}
	standing := n.consensus.newcomer
	if !cell.HasHistory {
		_ = n.consensus.BootstrapCluster(membership(n.config.Members)).Error() // which an earlier start may have done
		standing.settle()
	}
	// Raft takes a later term from any heartbeat, even one that names no leader.
	n.consensus.network.tellSelf(&raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}, Term: cell.Term})
	standing.asking.Store(false)
	_ = n.WaitReady(n.life) // which settles it
}

// askPasts asks the members once more, and says who must still be heard, and why they were not.
func (n *Node) askPasts(heard map[string]Past) (missing []string) {
	var mu sync.Mutex
	var asking sync.WaitGroup
	failures := map[string]error{}
	for _, member := range n.whomToHear(heard) {
		asking.Go(func() {
			ctx, cancel := context.WithTimeout(n.life, peerTimeout)
			defer cancel()
			theirs := new(Past)
			err := n.peers.link(member.Member).call(ctx, "Past", true, theirs)
			mu.Lock()
			defer mu.Unlock()
			if failures[member.ID] = err; err == nil {
				heard[member.ID] = *theirs
			}
		})
	}
	asking.Wait()
	for _, theirs := range heard {
		if theirs.Leads && !slices.Contains(voterIDs(theirs.Members), n.config.ID) {
			return nil
		}
	}
	for _, member := range n.whomToHear(heard) {
		if _, answered := heard[member.ID]; !answered {
			missing = append(missing, fmt.Sprintf("%s (%v)", member.ID, failures[member.ID]))
		}
	}
	return missing
}

// whomToHear is every other voter that a node with a history knows of or, if there is no such node, that this node's file lists.
func (n *Node) whomToHear(heard map[string]Past) (members []Member) {
	known := membersOf(raft.Configuration{}, n.config.Members)
	var voters []Member
	for _, theirs := range heard {
		if theirs.HasHistory {
			voters = append(voters, theirs.Members...)
		}
	}
	if len(voters) == 0 {
		voters = known
	}
	for _, voter := range voters {
		if _, has := findMember(members, voter.ID); voter.Voter && !has && voter.ID != n.config.ID {
			listed, _ := findMember(known, voter.ID) // its own file says best where they are
			members = append(members, cmp.Or(listed, voter))
		}
	}
	return members
}
