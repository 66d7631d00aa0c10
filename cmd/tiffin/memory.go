package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// spareBytes is the least that the heap may grow between two collections. By Go's default a small heap is collected many times a second.
const spareBytes = 96 << 20

// collectSeldom leaves the collector alone if GOGC is set.
func collectSeldom(ctx context.Context) {
	live, inForce := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	for ticks := time.Tick(time.Second); os.Getenv("GOGC") == "" && ctx.Err() == nil; <-ticks {
		metrics.Read(live)
		// Changing it stops the world, so it goes in steps.
		if percent := 100 * int(min(max(spareBytes/max(live[0].Value.Uint64(), 1), 1), 16)); percent != inForce {
			inForce = percent
			debug.SetGCPercent(percent)
		}
	}
}
