// Package diskhealth notices when a running node's disk is stuck, or has damaged its files.
//
// [Watchdog] takes the node out of its cell while the disk does not answer.
// [Scrubber] slowly reads the state and the log, to find damage before a request needs what is damaged.
package diskhealth

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"tiffin/cell/disk"
	"tiffin/cell/internal/wait"
)

// giveUpFactor is how many disk timeouts may pass without an answer from the disk before the node stops.
const giveUpFactor = 15

// Port is the node's connection to its cell.
type Port interface {
	Suspend()
	Resume()
	IsSuspended() bool
}

// Watchdog cuts a node off from its cell while its disk holds up the log. Raft's
// heartbeats need no disk, so a stuck leader would keep the others from electing anyone.
type Watchdog struct {
	Timeout time.Duration
	DataDir string
	// A stall of LogWrites or Applies holds up the log. A stall of Flushes matters only if it lasts.
	LogWrites, Applies, Flushes *disk.Activity

	Port Port
	Log  *slog.Logger
	// Fail must end the node.
	Fail func(error)
}

// Run checks the disk ten times in each timeout, until ctx ends.
func (w *Watchdog) Run(ctx context.Context) {
	interval := w.Timeout / 10
	wait.Every(ctx, interval, func() { w.check(interval) })
}

func (w *Watchdog) check(interval time.Duration) {
	logStall := max(w.LogWrites.Stalled(interval), w.Applies.Stalled(interval))
	longestStall := max(logStall, w.Flushes.Stalled(interval))
	switch {
	case longestStall >= giveUpFactor*w.Timeout:
		w.Fail(fmt.Errorf("the disk under %s has not answered for %s", w.DataDir, longestStall))
	case logStall >= w.Timeout && !w.Port.IsSuspended():
		w.Log.Error("the disk does not answer, so this node steps aside until it does", "dataDir", w.DataDir, "for", logStall)
		w.Port.Suspend()
	case logStall == 0 && w.Port.IsSuspended():
		w.Log.Warn("the disk answers again, and this node rejoins its cell")
		w.Port.Resume()
	}
}
