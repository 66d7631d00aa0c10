// Package disk is a node's Raft log, and the means to notice a disk that has stopped answering.
package disk

import (
	"sync/atomic"
	"time"
)

// Activity follows work that waits for the disk.
type Activity struct {
	begun, ended atomic.Uint64

	// Only Stalled's caller uses these.
	endedThen uint64
	stalled   time.Duration
}

// Begin notes that a piece of work has begun. End must follow.
func (a *Activity) Begin() { a.begun.Add(1) }

// End notes that one has ended.
func (a *Activity) End() { a.ended.Add(1) }

// Stalled is to be called at an interval, and tells for how long work has been under way
// with none ending. It counts calls, so that a process which was paused blames no disk.
func (a *Activity) Stalled(interval time.Duration) time.Duration {
	if ended := a.ended.Load(); ended != a.endedThen || ended == a.begun.Load() {
		a.endedThen, a.stalled = ended, 0
	} else {
		a.stalled += interval
	}
	return a.stalled
}
