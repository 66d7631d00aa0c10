// Package verify checks a running city, a stopped node's files or a backup against the invariants of raftfsm/audit.
package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"tiffin/cell/backup"
	"tiffin/cell/repair"
	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
)

const pollInterval = 100 * time.Millisecond

// Path examines a backup, an archive, a stopped node's data_dir, or a state file alone. Damage is a finding, not an error.
func Path(path string, progress repair.Progress) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var found audit.Report
	var logEntries uint64
	head := make([]byte, 4)
	progress("Verifying", 0, -1)
	_, err = file.ReadAt(head, 0)
	switch {
	case errors.Is(err, syscall.EISDIR):
		found, logEntries, err = repair.AuditDirectory(path)
	case archive.HasMagic(head):
		return ofArchive(path), nil
	case backup.HasMagic(head):
		found, err = auditBackup(file, progress)
	default:
		found, err = repair.AuditFile(path)
	}
	replica := api.ReplicaAudit{Node: path}
	if err != nil {
		replica.Failure = err.Error()
	}
	if found.Hash != "" {
		replica.Report = &found
	}
	report := newReport([]api.ReplicaAudit{replica})
	report.LogEntries = logEntries
	return report, nil
}

func ofArchive(path string) *Report {
	orders, err := archive.Verify(path, io.Discard)
	if err != nil {
		return &Report{Problems: []audit.Violation{{Invariant: "archive", Detail: err.Error()}}}
	}
	return &Report{Sound: true, Orders: orders}
}

// auditBackup unpacks a backup into a temporary directory, just as a restore would, and audits the result.
func auditBackup(file *os.File, progress repair.Progress) (audit.Report, error) {
	dir, err := os.MkdirTemp("", "tiffin-verify-")
	if err != nil {
		return audit.Report{}, err
	}
	defer os.RemoveAll(dir)
	state := filepath.Join(dir, "state.db")
	anyManifest := func(backup.Manifest) error { return nil }
	showProgress := func(done, total int64) { progress("Unpacking", done, total) }
	if err := backup.Unpack(file, state, anyManifest, showProgress); err != nil {
		return audit.Report{}, fmt.Errorf("%s: %w", file.Name(), err)
	}
	progress("Verifying", 0, -1)
	return repair.AuditFile(state)
}

// City has every replica examine its state at one log entry, while orders go on.
func City(ctx context.Context, operator *client.Caller, city string) (*Report, error) {
	path := client.CityPath(city, "audits")
	var started api.Audit
	if err := operator.Do(http.MethodPost, path, rand.Text(), nil, &started); err != nil {
		return nil, fmt.Errorf("start an audit of %s: %w", city, err)
	}
	for {
		var latest api.Audit
		if err := operator.Do(http.MethodGet, path+"/"+started.AuditID, "", nil, &latest); err != nil {
			return nil, fmt.Errorf("follow the audit of %s: %w", city, err)
		}
		if !slices.ContainsFunc(latest.Replicas, func(replica api.ReplicaAudit) bool { return replica.Pending }) {
			return newReport(latest.Replicas), nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return newReport(latest.Replicas), nil
		}
	}
}
