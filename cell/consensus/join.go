package consensus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/configs"
)

// Join takes a [Newcomer] through its first stage, and founds the cell if every member is empty and none objects.
// own is what this node would tell a peer. Join returns false if ctx ends first.
func (r *Raft) Join(ctx context.Context, own peer.History, ownObjection func() string) bool {
	const firstWarning, nextWarnings = 3 * time.Second, 30 * time.Second
	config := r.options.Config
	heard := map[string]peer.History{}
	var cell peer.History
	for warnAt := time.Now().Add(firstWarning); ; {
		own.Objection = ownObjection()
		heard[config.ID] = own
		missing := r.askHistories(ctx, heard)
		cell = combine(heard)
		r.Newcomer.objection.Store(cell.Objection)
		isRefused := cell.Objection != ""
		if len(missing) == 0 && !isRefused {
			break
		}
		if time.Now().After(warnAt) {
			if isRefused {
				r.options.Log.Error("this node is empty, and will not found a new city", "cause", cell.Objection)
			}
			if len(missing) > 0 {
				r.options.Log.Warn("this node started empty, and waits to hear from every member", "missing", missing)
			}
			warnAt = time.Now().Add(nextWarnings)
		}
		if !wait.Sleep(ctx, wait.RetryPause) {
			return false
		}
	}
	if !cell.HasHistory {
		// This fails harmlessly if an earlier start has done it.
		_ = r.BootstrapCluster(peer.Configuration(config.Members)).Error()
		r.Newcomer.finish()
	}
	r.Network.BecomeFollower(cell.Term)
	r.Newcomer.asking.Store(false)
	return true
}

// combine returns the highest term that was heard and whether any node has a history. If none has, it adds the first objection.
func combine(heard map[string]peer.History) (cell peer.History) {
	for _, id := range slices.Sorted(maps.Keys(heard)) {
		theirs := heard[id]
		cell.Term = max(cell.Term, theirs.Term)
		cell.HasHistory = cell.HasHistory || theirs.HasHistory
		cell.Objection = cmp.Or(cell.Objection, theirs.Objection)
	}
	if cell.HasHistory {
		cell.Objection = ""
	}
	return cell
}

// askHistories asks the members once more, and adds their answers to heard.
// It returns those who must still be heard, each with the reason why it was not.
func (r *Raft) askHistories(ctx context.Context, heard map[string]peer.History) (missing []string) {
	config := r.options.Config
	var mu sync.Mutex
	var asking sync.WaitGroup
	failures := map[string]error{}
	for _, member := range membersToAsk(config, heard) {
		asking.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, peer.Timeout)
			defer cancel()
			theirs, err := r.Peers.Link(member.Member).History(ctx)
			mu.Lock()
			defer mu.Unlock()
			failures[member.ID] = err
			if err == nil {
				heard[member.ID] = theirs
			}
		})
	}
	asking.Wait()

	for _, theirs := range heard {
		if theirs.Leads && !slices.Contains(peer.VoterIDs(theirs.Members), config.ID) {
			return nil // This node is no voter, so it has no vote that it could have forgotten.
		}
	}
	for _, member := range membersToAsk(config, heard) {
		if _, answered := heard[member.ID]; !answered {
			missing = append(missing, fmt.Sprintf("%s (%v)", member.ID, failures[member.ID]))
		}
	}
	return missing
}

// membersToAsk returns every other voter that a node with a history knows of.
// If no such node has been heard, it returns the others in this node's config file.
func membersToAsk(config configs.Node, heard map[string]peer.History) (members []peer.Member) {
	listed := peer.Listed(config.Members)
	var known []peer.Member
	for _, theirs := range heard {
		if theirs.HasHistory {
			known = append(known, theirs.Members...)
		}
	}
	if len(known) == 0 {
		known = listed
	}
	for _, member := range known {
		_, isRepeat := peer.Find(members, member.ID)
		if member.Voter && !isRepeat && member.ID != config.ID {
			// The address in this node's own file is the most reliable.
			asListed, _ := peer.Find(listed, member.ID)
			members = append(members, cmp.Or(asListed, member))
		}
	}
	return members
}
