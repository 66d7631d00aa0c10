package nemesis

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/raftfsm/refusal"
)

// A leader that hears of its successor from a heartbeat must log nothing more. If it does, that entry has
// the successor's term and the index of the successor's first, so Raft takes the two for the same, and the
// replicas differ for good (hashicorp/raft#695). That needs three things, which deposeLeader arranges:
//
//   - The successor is elected before the old leader's lease has run out.
//   - The old leader has logged nothing that its followers lack, or the successor would overwrite its tail.
//   - A heartbeat is the first that it hears of the new term, and a write comes next.

const (
	// A leader counts as idle once it has applied nothing for quietTime.
	quietTime = 60 * time.Millisecond
	// longestQuietWait bounds the wait for that, since the leader's own timers may keep it busy for ever.
	longestQuietWait = time.Second
	// fastPollInterval is for steps that must all fit within a leader's lease.
	fastPollInterval = time.Millisecond
)

// deposeLeader has the followers elect another leader, and sends the old one a write just as it learns of that.
func (e *episode) deposeLeader() (string, error) {
	old, err := e.findLeader()
	if err != nil {
		return "", err
	}
	courier := e.city() + ".deposed-" + strings.ToLower(rand.Text())
	if err := e.Signal(router, syscall.SIGSTOP); err != nil {
		return old, err
	}
	e.awaitQuiet(old)

	written := make(chan error, 1)
	err = e.electWithoutLeader(old)
	if err == nil {
		go func() { written <- e.operatorAt(old).PutCourier(courier, "Sent to a deposed leader") }()
		// Nothing else may reach the node before the write has.
		time.Sleep(quietTime)
	}
	e.healNetwork()
	if err := errors.Join(err, e.Signal(router, syscall.SIGCONT)); err != nil {
		return old, err
	}
	return old, e.checkAllAgreeOn(courier, <-written)
}

// awaitQuiet lets the leader finish what the apps had asked of it.
func (e *episode) awaitQuiet(leader string) {
	var applied uint64
	deadline := time.Now().Add(longestQuietWait)
	for time.Now().Before(deadline) {
		status, err := e.Status(leader)
		if err != nil || status.AppliedIndex == applied {
			return
		}
		applied = status.AppliedIndex
		time.Sleep(quietTime)
	}
}

// electWithoutLeader brings about an election that the old leader does not see. It returns once the old leader has
// learnt the later term from a heartbeat, and from no other message.
func (e *episode) electWithoutLeader(old string) error {
	before, err := e.Status(old)
	if err != nil {
		return err
	}
	hasLaterTerm := func(node string) bool {
		status, err := e.Status(node)
		return err == nil && status.Term > before.Term
	}
	followers := e.others(old)
	var fromOld, toOld []*link
	for _, follower := range followers {
		fromOld = append(fromOld, e.links[path{old, follower}])
		toOld = append(toOld, e.links[path{follower, old}])
	}

	// When their connections are reset and then refused, followers conclude that the leader has died, and elect at
	// once.
	setAll(condition{refuses: true}, toOld...)
	setAll(condition{holdsOut: true, holdsBack: true}, fromOld...)
	resetAll(slices.Concat(toOld, fromOld)...)
	hasBegun := func() bool { return slices.ContainsFunc(followers, hasLaterTerm) }
	err = awaitEvery(fastPollInterval, "an election has begun", hasBegun)
	if err != nil {
		return err
	}
	setAll(condition{delay: faultTimeout, delaysOnly: entries | votes | otherCalls}, toOld...)
	return awaitEvery(fastPollInterval, old+" has had a heartbeat of a later term", func() bool {
		return hasLaterTerm(old)
	})
}

// checkAllAgreeOn asks each node about the courier that the write to the deposed leader may have created. It asks
// at once, since a snapshot could hide a fork before the run compares the replicas.
func (e *episode) checkAllAgreeOn(courier string, writeError error) error {
	have, lack, err := e.whoHas(courier)
	if err == nil && len(have) > 0 && len(lack) > 0 {
		// A write that was not answered may have been committed between two of those reads.
		have, lack, err = e.whoHas(courier)
	}
	switch {
	case err != nil:
		return err
	case len(have) > 0 && len(lack) > 0:
		e.recordMishap("the cell has forked: a write to a deposed leader is on %s, and not on %s", have, lack)
	case len(have) == 0 && writeError == nil:
		e.recordMishap("a deposed leader acknowledged a write that no node has")
	}
	return nil
}

// whoHas lists the nodes that have the courier and those that lack it. It uses a read that each node answers from
// its own state, once that is up to date.
func (e *episode) whoHas(courier string) (have, lack []string, err error) {
	for _, node := range e.nodes {
		var readError error
		err := await(node+" answers a read", func() bool {
			readError = e.operatorAt(node).Do(http.MethodGet, "/couriers/"+courier+"/suspension", "", nil, nil)
			return readError == nil || client.CodeOf(readError) == refusal.NotFound
		})
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("%w: %w", err, readError)
		case readError == nil:
			have = append(have, node)
		default:
			lack = append(lack, node)
		}
	}
	return have, lack, nil
}
