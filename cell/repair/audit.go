package repair

import (
	"fmt"
	"path/filepath"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/snapshots"
	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/state"
)

// AuditFile examines a state file that no node has open.
func AuditFile(path string) (report audit.Report, err error) {
	err = raftfsm.ReadFile(path, func(s *state.View) { report = audit.Examine(s) })
	return report, err
}

// AuditDirectory examines a stopped node's state, and checks each entry of its log. It changes nothing.
func AuditDirectory(dataDir string) (report audit.Report, logEntries uint64, err error) {
	report, err = AuditFile(filepath.Join(dataDir, datadir.StateFile))
	if err != nil {
		return report, 0, err
	}
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(dataDir, datadir.LogFile), ReadOnly: true})
	if err != nil {
		return report, 0, err
	}
	defer logs.Close()
	logEntries, err = logs.Scrub()
	if err != nil {
		return report, logEntries, err
	}
	first, _ := logs.FirstIndex()
	if first > report.AppliedIndex+1 {
		err := fmt.Errorf("%s: the state ends at entry %d, and the log starts at %d", dataDir, report.AppliedIndex, first)
		return report, logEntries, err
	}
	needsSnapshot := first > 1
	return report, logEntries, snapshots.CheckFiles(dataDir, needsSnapshot)
}
