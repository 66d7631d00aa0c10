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

// Stalled tells for how long work has been under way with none of it ending. Call it once every interval.
// It counts calls and reads no clock, so that a process which was paused does not blame its disk.
func (a *Activity) Stalled(interval time.Duration) time.Duration {
	ended := a.ended.Load()
	if ended != a.endedThen || ended == a.begun.Load() {
		a.endedThen = ended
		a.stalled = 0
	} else {
		a.stalled += interval
	}
	return a.stalled
}
