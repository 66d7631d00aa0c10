// Package verify holds a running city, or a stopped node's files, to the invariants of raftfsm/audit.
package verify

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"tiffin/cell"
	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
)

const pollInterval = 100 * time.Millisecond

// Path examines a stopped node's data_dir, or a state file alone. Damage is a finding, not an error.
func Path(path string) (*Report, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var found audit.Report
	var logEntries uint64
	if info.IsDir() {
		found, logEntries, err = cell.AuditDirectory(path)
	} else {
		found, err = cell.AuditFile(path)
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

// City has every replica examine its state at one log entry, while orders go on.
func City(ctx context.Context, operator *client.Caller, city string) (*Report, error) {
	path := "/cities/" + url.PathEscape(city) + "/audits"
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
