package cell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// closeTimeoutFactor is how many disk timeouts a node may take to close. Giving up loses nothing, since the log has every write.
const closeTimeoutFactor = 5

// lifetime is how long a node runs, and the goroutines that must end before it has stopped.
type lifetime struct {
	log *slog.Logger

	ctx context.Context // ends when the node closes or fails
	end context.CancelCauseFunc
	// healthy ends only when the node fails. The node's port then carries nothing more.
	healthy context.Context
	cutOff  context.CancelFunc

	// release waits for these in this order.
	endBeforeRaft sync.WaitGroup // goroutines that use Raft's stores, and could not cope with their being closed
	endAfterRaft  sync.WaitGroup // goroutines that can be blocked on Raft or the port until that has stopped
	stateReaders  sync.WaitGroup // goroutines that read the whole state, and can go on until that is closed
}

func newLifetime(log *slog.Logger) *lifetime {
	l := &lifetime{log: log}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.healthy, l.cutOff = context.WithCancel(context.Background())
	return l
}

// run starts a loop in one of the groups. The loop must return when its context ends.
func (l *lifetime) run(group *sync.WaitGroup, loop func(context.Context)) {
	group.Go(func() { loop(l.ctx) })
}

// fail ends the node, and cuts it off at once, so that the others need not wait for it to close.
// Only the first cause counts.
func (l *lifetime) fail(cause error) {
	l.cutOff()
	if l.ctx.Err() == nil {
		l.log.Error("this node cannot go on", "cause", cause)
		l.end(cause)
	}
}

// failure is nil while the node runs, and after an orderly Close.
func (l *lifetime) failure() error {
	if cause := context.Cause(l.ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// Failed is closed when the node can go on no longer. Close then returns the reason.
func (n *Node) Failed() <-chan struct{} { return n.lifetime.ctx.Done() }

// Close hands leadership over, and stops the node. It may be called more than once.
func (n *Node) Close() error { return n.closeOnce() }

func (n *Node) close() error {
	n.HandOver()
	n.lifetime.end(nil)
	failure := n.lifetime.failure()
	released := make(chan error, 1)
	go func() { released <- n.release(failure == nil) }()
	select {
	case err := <-released:
		return errors.Join(failure, err)
	case <-time.After(closeTimeoutFactor * time.Duration(n.config.Raft.DiskTimeout)):
		stuck := fmt.Errorf("the disk under %s does not answer, so the node stopped without closing its files", n.dir.Path)
		return cmp.Or(failure, stuck)
	}
}

// release stops every part, and closes the files. The order matters: see the groups of lifetime.
func (n *Node) release(flush bool) error {
	n.lifetime.endBeforeRaft.Wait()
	err := n.raft.Stop()
	n.raft.Peers.Close()
	n.lifetime.endAfterRaft.Wait()
	n.city.gateway.Close()
	if flush {
		err = errors.Join(err, n.replica.Flush())
	}
	err = errors.Join(err, n.replica.Close())
	n.lifetime.stateReaders.Wait()
	return err
}
