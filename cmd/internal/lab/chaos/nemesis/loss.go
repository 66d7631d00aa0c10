package nemesis

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
)

// LoseCell is the fault that destroys every node's data. It takes acknowledged writes with it, so it is no episode:
// it comes once, after the others have been checked.
const LoseCell = "lose-cell"

// Loss is the destruction of a cell, and its restore.
type Loss struct {
	*episode
	restored string // the node that is restored
}

// NewLoss plans a loss. The seed picks its moment, and the node that is restored.
func (r *Rig) NewLoss(recorder *history.Recorder, seed uint64) *Loss {
	e := r.newEpisode(recorder, rand.New(rand.NewPCG(seed, 1)))
	return &Loss{episode: e, restored: e.anyNode()}
}

// Strike lets orders flow for some seconds, and then kills every node and empties its data_dir. Half of the time the leader
// dies a little before the others, since shipping must then change hands. It returns when the last nodes were sent their signal.
func (l *Loss) Strike() (at history.Moment, target string, err error) {
	time.Sleep(l.between(4*time.Second, 5*time.Second))
	survivors := l.nodes
	target = "every node"
	if l.IntN(2) == 0 {
		leader, err := l.findLeader()
		if err != nil {
			return 0, target, err
		}
		if _, err := l.kill(leader); err != nil {
			return 0, target, err
		}
		headStart := l.between(0, 2*time.Second).Round(time.Millisecond)
		time.Sleep(headStart)
		survivors = l.others(leader)
		target = fmt.Sprintf("every node, %s after the leader %s", headStart, leader)
	}
	at = l.history.Now()
	_, err = l.kill(survivors...)
	for _, node := range l.nodes {
		err = errors.Join(err, os.RemoveAll(l.dataDirs[node]))
	}
	return at, target, err
}

// Restore fills one node's data_dir from the store.
func (l *Loss) Restore() error { return l.runOnRestoredNode("restore", "--latest") }

// StartAgain starts every node, and returns once the restored one has made the others voters.
func (l *Loss) StartAgain() error {
	if err := l.restartAll(); err != nil {
		return err
	}
	if len(l.mishaps) > 0 {
		return errors.New(l.mishaps[0])
	}
	return await("the restored cell has all its members again", func() bool {
		var cell api.Cell
		err := l.operatorAt(l.restored).Do(http.MethodGet, "/cities/"+l.city()+"/cell", "", nil, &cell)
		lacksVote := func(member api.Node) bool { return !member.Voter }
		return err == nil && len(cell.Members) == len(l.nodes) && !slices.ContainsFunc(cell.Members, lacksVote)
	})
}

// Reconcile resumes payments. lostCharges is what to do with the money of lost orders.
func (l *Loss) Reconcile(lostCharges string) error {
	return l.runOnRestoredNode("reconcile", "--adopt", "--lost="+lostCharges)
}

func (l *Loss) runOnRestoredNode(args ...string) error {
	const commandTimeout = 10 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	return l.RunCommand(ctx, l.restored, args...)
}
