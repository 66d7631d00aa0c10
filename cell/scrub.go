package cell

import (
	"errors"
	"time"

	"github.com/hashicorp/raft"
)

const (
	scrubInterval = 24 * time.Hour
	// A rest after each quarter of a megabyte keeps a scrub below 25 MB a second of the disk.
	scrubRest, scrubStepBytes = 10 * time.Millisecond, 256 << 10
	// A slow step has waited for the disk, a core or a flush, as writes do, so the next comes later. At worst that reads 100 GB a day.
	scrubRestPerStep, longestScrubRest = 100, 200 * time.Millisecond
)

// keepScrubbing finds damage in history that nobody reads. In the state, it halts the state machine.
func (n *Node) keepScrubbing() {
	for wait := time.Duration(0); pause(n.life, wait); wait = scrubInterval {
		for began := time.Now(); !n.fsm.ScrubSome(); began = time.Now() {
			if !pause(n.life, min(max(scrubRestPerStep*time.Since(began), scrubRest), longestScrubRest)) {
				return
			}
		}
		n.scrubLog()
	}
}

// scrubLog leaves what it finds to GetLog. Entries may be compacted meanwhile.
func (n *Node) scrubLog() {
	running := n.running.Load()
	if running == nil {
		return
	}
	const entryBytes = 2048 // what finding and decoding one costs, as if it were data
	first, _ := running.log.FirstIndex()
	read := 0
	for index, last := max(first, 1), running.LastIndex(); index <= last && n.life.Err() == nil; index++ {
		var entry raft.Log
		_ = running.log.GetLog(index, &entry)
		if read += entryBytes + len(entry.Data); read >= scrubStepBytes {
			read = 0
			pause(n.life, scrubRest)
		}
	}
}

// canSpare tells whether the node can do without a damaged entry, and if so has it compacted
// away. A leader that stopped for it instead might be the only node able to refill another.
func (n *Node) canSpare(index uint64) bool {
	running := n.running.Load()
	if running == nil || index >= running.AppliedIndex() {
		return false
	}
	select {
	case n.spareEntries <- index:
	default: // the next read of it asks again
	}
	return true
}

func (n *Node) dropSpareEntries() {
	for {
		select {
		case index := <-n.spareEntries:
			if err := n.compactThrough(index); err != nil {
				n.log.Error("could not drop a damaged log entry", "entry", index, "error", err)
			}
		case <-n.life.Done():
			return
		}
	}
}

func (n *Node) compactThrough(index uint64) error {
	if n.consensus.snapshotIndex() <= index {
		if err := n.consensus.Snapshot().Error(); err != nil {
			return err
		}
	}
	if n.consensus.snapshotIndex() <= index {
		return errors.New("no snapshot covers it yet")
	}
	first, err := n.consensus.log.FirstIndex()
	if err != nil || first > index {
		return err
	}
	n.log.Warn("dropped a damaged log entry that the state already has", "entry", index)
	return n.consensus.cache.DeleteRange(first, index)
}
