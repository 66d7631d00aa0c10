package cell

import (
	"context"
	"errors"
	"time"
)

// abandonAfter bounds the wait for a failed node to close, since its disk may never answer.
const abandonAfter = 10 * time.Second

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
	if !n.Leads() || len(n.config.Members) == 1 || n.life.Err() != nil {
		return
	}
	// Raft may pick a follower that has only just died, and gives up after an election timeout.
	err := n.consensus.LeadershipTransfer().Error()
	for _, peer := range membership(n.config.Members).Servers {
		if err != nil && string(peer.ID) != n.config.ID && n.Leads() {
			err = n.consensus.LeadershipTransferToServer(peer.ID, peer.Address).Error()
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
	if failure == nil {
		return n.release(true)
	}
	released := make(chan error, 1)
	go func() { released <- n.release(false) }()
	select {
	case err := <-released:
		return errors.Join(failure, err)
	case <-time.After(abandonAfter):
		return failure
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
