package cell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// A disk that has not answered for this many disk timeouts is given up.
const stuckForGood = 15

// watchDisk takes the node out of its cell while its disk holds up the log. Raft's
// heartbeats need no disk, so a stuck leader would keep the others from electing anyone.
func (n *Node) watchDisk() {
	timeout := time.Duration(n.config.Raft.DiskTimeout)
	interval, link := timeout/10, n.consensus.wire
	every(n.life, interval, func() {
		holdingUp := max(n.consensus.log.Writes.Stalled(interval), n.applies.Stalled(interval))
		switch longest := max(holdingUp, n.flushes.Stalled(interval)); {
		case longest >= stuckForGood*timeout:
			n.fail(fmt.Errorf("the disk under %s has not answered for %s", n.config.DataDir, longest))
		case holdingUp >= timeout && !link.isSuspended():
			n.log.Error("the disk does not answer, so this node steps aside until it does", "dataDir", n.config.DataDir, "for", holdingUp)
			link.suspend()
		case holdingUp == 0 && link.isSuspended():
			n.log.Warn("the disk answers again, and this node rejoins its cell")
			link.resume()
		}
	})
}

// A failed flush halts the state machine, which ends the node.
func (n *Node) flush() {
	n.flushes.Begin()
	defer n.flushes.End()
	_ = n.fsm.Flush()
}

// checkFiles notices a file that was deleted under the node, whose writes would last only as long as the process.
func (n *Node) checkFiles() {
	for _, name := range []string{logFile, stateFile, "snapshots"} {
		if _, err := os.Stat(n.file(name)); errors.Is(err, fs.ErrNotExist) {
			n.fail(fmt.Errorf("%s was deleted while the node ran", n.file(name)))
		}
	}
}
