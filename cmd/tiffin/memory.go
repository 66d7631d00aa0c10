package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// spareBytes is how far a small heap may grow between two collections.
// With Go's default, it would be collected many times a second.
const spareBytes = 96 << 20

// tuneGC keeps adjusting the collector's percentage so that the heap may grow by about spareBytes.
// It does nothing if GOGC is set.
func tuneGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const maxGrowth = 16
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	inForce := 100
	ticks := time.Tick(time.Second)
	for ctx.Err() == nil {
		metrics.Read(live)
		liveBytes := max(live[0].Value.Uint64(), 1)
		// Changing the percentage stops the world, so it moves only in steps of 100.
		growth := min(max(spareBytes/liveBytes, 1), maxGrowth)
		if percent := 100 * int(growth); percent != inForce {
			inForce = percent
			debug.SetGCPercent(percent)
		}
		<-ticks
	}
}
