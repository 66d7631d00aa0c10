package diskhealth

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/consensus"
	"tiffin/cell/internal/wait"
)

const (
	scrubInterval = 24 * time.Hour

	// A rest after each quarter of a megabyte keeps a scrub below 25 MB a second.
	stepBytes    = 256 << 10
	shortestRest = 10 * time.Millisecond

	// A slow step has waited for the disk, a core or a flush, just as writes do, so the rest after it
	// is longer. At worst, a scrub then reads 100 GB a day.
	restFactor  = 100
	longestRest = 200 * time.Millisecond
)

// State is the state machine. It halts by itself if it finds damage.
type State interface {
	// ScrubSome reads the next few records, and tells whether they were the last.
	ScrubSome() (done bool)
}

// Scrubber finds damage in history that nobody reads, and drops damaged log entries that the node can do without.
type Scrubber struct {
	state State
	log   *slog.Logger
	// raft is nil in memory, and while Raft starts. It already reads and applies entries then.
	raft   atomic.Pointer[consensus.Raft]
	toDrop chan uint64
}

// NewScrubber returns a Scrubber that ignores the log until it is given one with SetRaft.
func NewScrubber(state State, log *slog.Logger) *Scrubber {
	return &Scrubber{state: state, log: log, toDrop: make(chan uint64, 1)}
}

// SetRaft is called once Raft runs on a log on disk.
func (s *Scrubber) SetRaft(running *consensus.Raft) { s.raft.Store(running) }

// Run scrubs the state and then the log, at once and a day after each scrub, until ctx ends.
func (s *Scrubber) Run(ctx context.Context) {
	wait.NowAndEvery(ctx, scrubInterval, func() {
		for {
			began := time.Now()
			done := s.state.ScrubSome()
			if done {
				break
			}
			rest := min(max(restFactor*time.Since(began), shortestRest), longestRest)
			if !wait.Sleep(ctx, rest) {
				return
			}
		}
		s.ScrubLog(ctx)
	})
}

// ScrubLog reads every entry. It ignores errors, since the log itself reports damage, and entries may be compacted meanwhile.
func (s *Scrubber) ScrubLog(ctx context.Context) {
	running := s.raft.Load()
	if running == nil {
		return
	}
	const overheadBytes = 2048 // what finding and decoding an entry costs, as if it were data
	first, _ := running.Logs.FirstIndex()
	last := running.LastIndex()
	read := 0
	for index := max(first, 1); index <= last && ctx.Err() == nil; index++ {
		var entry raft.Log
		_ = running.Logs.GetLog(index, &entry)
		read += overheadBytes + len(entry.Data)
		if read >= stepBytes {
			read = 0
			wait.Sleep(ctx, shortestRest)
		}
	}
}

// DropIfApplied asks DropDamaged to compact a damaged entry away, and returns true, if the state has it already.
// A leader that stopped for such an entry instead might be the only node able to refill another.
func (s *Scrubber) DropIfApplied(index uint64) bool {
	running := s.raft.Load()
	if running == nil || index >= running.AppliedIndex() {
		return false
	}
	select {
	case s.toDrop <- index:
	default: // The next read of the entry asks again.
	}
	return true
}

// DropDamaged compacts the log past each entry that CanSpare has accepted, until ctx ends.
func (s *Scrubber) DropDamaged(ctx context.Context) {
	for {
		select {
		case index := <-s.toDrop:
			if err := s.raft.Load().CompactThrough(index); err != nil {
				s.log.Error("could not drop a damaged log entry", "entry", index, "error", err)
			} else {
				s.log.Warn("dropped a damaged log entry that the state already has", "entry", index)
			}
		case <-ctx.Done():
			return
		}
	}
}
