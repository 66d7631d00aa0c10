package compare

import (
	"encoding/hex"
	"maps"
	"sync"

	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/state"
)

// auditsKept is how many of the latest checkpoints a peer can still ask about.
const auditsKept = 8

// Auditor examines this node's state at each checkpoint, and remembers the latest results. A checkpoint asks
// either for a full audit or only for a hash. One of each kind can be under way, and any other is skipped.
type Auditor struct {
	replica  *replica.Replica
	workers  *sync.WaitGroup
	scrubLog func()
	examined chan uint64 // the checkpoints that have a result

	mu      sync.Mutex
	results map[uint64]peer.Audit // by checkpoint
	// One hash and one full audit may run at a time.
	isHashing  bool
	isAuditing bool
}

// NewAuditor returns an Auditor that works in goroutines of workers. A full audit ends with a call of scrubLog.
func NewAuditor(local *replica.Replica, workers *sync.WaitGroup, scrubLog func()) *Auditor {
	return &Auditor{
		replica:  local,
		workers:  workers,
		scrubLog: scrubLog,
		examined: make(chan uint64, auditsKept),
		results:  map[uint64]peer.Audit{},
	}
}

// Start begins to examine the copy of the state that a checkpoint has made. It does not block.
func (a *Auditor) Start(copied *raftfsm.Copy) {
	begun := a.begin(copied)
	if !begun {
		_ = copied.Close()
		return
	}
	a.workers.Go(func() {
		report, err := a.examine(copied)
		result := peer.Audit{Report: report}
		if err != nil {
			result.Failure = err.Error()
		}
		a.end(copied, result)
	})
}

// begin marks a checkpoint as pending, or returns false if another of its kind is under way.
func (a *Auditor) begin(copied *raftfsm.Copy) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	isBusy := a.busyFlag(copied)
	if *isBusy {
		return false
	}
	maps.DeleteFunc(a.results, func(checkpoint uint64, result peer.Audit) bool {
		return !result.Pending && checkpoint+auditsKept <= copied.Checkpoint
	})
	*isBusy = true
	a.results[copied.Checkpoint] = peer.Audit{Pending: true}
	return true
}

func (a *Auditor) busyFlag(copied *raftfsm.Copy) *bool {
	if copied.HashOnly {
		return &a.isHashing
	}
	return &a.isAuditing
}

func (a *Auditor) examine(copied *raftfsm.Copy) (report audit.Report, err error) {
	if copied.HashOnly {
		hash, err := copied.Hash()
		return audit.Report{AppliedIndex: copied.Applied, Hash: hex.EncodeToString(hash[:])}, err
	}
	err = copied.Read(func(s *state.View) { report = audit.Examine(s) })
	a.scrubLog()
	return report, err
}

func (a *Auditor) end(copied *raftfsm.Copy, result peer.Audit) {
	a.mu.Lock()
	defer a.mu.Unlock()
	*a.busyFlag(copied) = false
	a.results[copied.Checkpoint] = result
	select {
	case a.examined <- copied.Checkpoint:
	default: // So many wait to be judged that one more would say nothing new.
	}
}

// Result says how far this node has come with a checkpoint.
func (a *Auditor) Result(checkpoint uint64) peer.Audit {
	var reached uint64
	a.replica.View(func(s *state.View) { reached = s.Checkpoints() })
	a.mu.Lock()
	defer a.mu.Unlock()
	result, known := a.results[checkpoint]
	switch {
	case known:
		return result
	case reached < checkpoint:
		return peer.Audit{Pending: true}
	default:
		return peer.Audit{Failure: "it was busy with another audit, restarted, or was sent a later state"}
	}
}
