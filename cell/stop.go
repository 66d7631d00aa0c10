package cell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"
)

// abandonAfter is how many disk timeouts a node may take to close. The log has all that it needs anyway.
const abandonAfter = 5

// fail ends the node, and cuts it off at once, so that the others need not wait for it to close.
// Only the first cause counts.
func (n *Node) fail(cause error) {
	n.silence()
	if n.life.Err() == nil {
		n.log.Error("this node cannot go on", "cause", cause)
		n.end(cause)
	}
}

func (n *Node) failure() error {
	if cause := context.Cause(n.life); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// Failed is closed when the node can go on no longer. Close then returns the reason.
func (n *Node) Failed() <-chan struct{} { return n.life.Done() }

// HandOver passes leadership to the follower that is furthest on, if this node has it.
func (n *Node) HandOver() {
	if !n.Leads() || len(voterIDs(n.Members())) == 1 || n.life.Err() != nil {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		n.transferLeadership()
	}()
	// Raft does not answer while it waits for the disk.
	select {
	case <-done:
	case <-time.After(time.Duration(n.config.Raft.DiskTimeout) + time.Duration(n.config.Raft.ElectionTimeout)):
	}
}

func (n *Node) transferLeadership() {
	// Raft may pick a follower that has only just died, and gives up after an election timeout.
	err := n.consensus.LeadershipTransfer().Error()
	for _, peer := range n.others() {
		if err != nil && peer.Voter && n.Leads() {
			err = n.consensus.LeadershipTransferToServer(raft.ServerID(peer.ID), addressOf(peer.Member)).Error()
		}
	}
	if err != nil {
		n.log.Warn("could not hand leadership over", "error", err)
	}
}

// Close hands leadership over, and stops the node.
func (n *Node) Close() error { return n.closeOnce() }

func (n *Node) close() error {
	n.HandOver()
	n.end(nil)
	failure := n.failure()
	released := make(chan error, 1)
	go func() { released <- n.release(failure == nil) }()
	select {
	case err := <-released:
		return errors.Join(failure, err)
	case <-time.After(abandonAfter * time.Duration(n.config.Raft.DiskTimeout)):
		return cmp.Or(failure, fmt.Errorf("the disk under %s does not answer, so the node stopped without closing its files", n.config.DataDir))
	}
}

func (n *Node) release(flush bool) error {
	n.reigns.Wait()
	err := n.consensus.stop()
	n.peers.close()
	n.workers.Wait()
	n.gateway.Close()
	if flush {
		err = errors.Join(err, n.fsm.Flush())
	}
	err = errors.Join(err, n.fsm.Close())
	n.readers.Wait()
	return err
}
