package cell

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"tiffin/cell/disk"
	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
)

// ReplicaAudit is how far one node has come with the audit of a checkpoint.
type ReplicaAudit struct {
	Node    string
	Pending bool
	Failure string // why there is no report
	Report  audit.Report
}

// auditor examines one checkpoint at a time, and remembers the last.
type auditor struct {
	mu         sync.Mutex
	checkpoint uint64
	result     ReplicaAudit
}

func (n *Node) onCheckpoint(state *raftfsm.Copy) {
	a := &n.auditor
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.result.Pending {
		_ = state.Close()
		return
	}
	a.checkpoint, a.result = state.Checkpoint, ReplicaAudit{Pending: true}
	n.readers.Go(func() {
		var result ReplicaAudit
		if err := state.Read(func(s *raftfsm.State) { result.Report = audit.Examine(s) }); err != nil {
			result.Failure = err.Error()
		}
		n.scrubLog()
		a.mu.Lock()
		defer a.mu.Unlock()
		a.result = result
	})
}

func (n *Node) ownAudit(checkpoint uint64) ReplicaAudit {
	var reached uint64
	n.View(func(s *raftfsm.State) { reached = s.Checkpoints() })
	a := &n.auditor
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.checkpoint == checkpoint:
		return a.result
	case reached < checkpoint:
		return ReplicaAudit{Pending: true}
	default:
		return ReplicaAudit{Failure: "it was busy with another audit, restarted, or was sent a later state"}
	}
}

// Audits asks every member for its audit of a checkpoint.
func (n *Node) Audits(ctx context.Context, checkpoint uint64) []ReplicaAudit {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	members := n.Members()
	audits := make([]ReplicaAudit, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() {
			theirs := new(ReplicaAudit)
			if member.ID == n.config.ID {
				audits[i] = n.ownAudit(checkpoint)
			} else if err := n.peers.link(member.Member).call(ctx, "Audit", checkpoint, theirs); err != nil {
				audits[i].Failure = "it does not answer: " + err.Error()
			} else {
				audits[i] = *theirs
			}
			audits[i].Node = member.ID
		})
	}
	asking.Wait()
	return audits
}

// AuditFile examines a state file that no node has open.
func AuditFile(path string) (report audit.Report, err error) {
	err = raftfsm.ReadFile(path, func(s *raftfsm.State) { report = audit.Examine(s) })
	return report, err
}

// AuditDirectory examines a stopped node's state, and checks each entry of its log. It changes nothing.
func AuditDirectory(dataDir string) (report audit.Report, logEntries uint64, err error) {
	if report, err = AuditFile(filepath.Join(dataDir, stateFile)); err != nil {
		return report, 0, err
	}
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(dataDir, logFile), ReadOnly: true})
	if err != nil {
		return report, 0, err
	}
	defer logs.Close()
	if logEntries, err = logs.Scrub(); err != nil {
		return report, logEntries, err
	}
	first, _ := logs.FirstIndex()
	if first > report.AppliedIndex+1 {
		return report, logEntries, fmt.Errorf("%s: the state ends at entry %d, and the log starts at %d", dataDir, report.AppliedIndex, first)
	}
	return report, logEntries, checkSnapshotFiles(dataDir, first > 1)
}
