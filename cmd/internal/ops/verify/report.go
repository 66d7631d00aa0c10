package verify

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
)

// Replicas is the invariant that every replica could be examined, and has the same hash.
const Replicas = "replicas"

// Report is the outcome of a verification.
type Report struct {
	Sound      bool               `json:"sound"`
	Orders     int                `json:"orders"`
	LogEntries uint64             `json:"logEntries,omitzero"` // only for a data directory
	Replicas   []api.ReplicaAudit `json:"replicas"`
	Problems   []audit.Violation  `json:"problems"`
}

func newReport(replicas []api.ReplicaAudit) *Report {
	r := &Report{Replicas: replicas}
	note := func(invariant, format string, args ...any) {
		r.Problems = append(r.Problems, audit.Violation{Invariant: invariant, Detail: fmt.Sprintf(format, args...)})
	}
	var first *api.ReplicaAudit
	for i, replica := range replicas {
		switch {
		case replica.Pending:
			note(Replicas, "%s had not finished when the wait ended", replica.Node)
		case strings.Contains(replica.Failure, replica.Node):
			note(Replicas, "%s", replica.Failure)
		case replica.Failure != "":
			note(Replicas, "%s was not examined: %s", replica.Node, replica.Failure)
		}
		switch {
		case replica.Report == nil:
			continue
		case first == nil:
			first = &replicas[i]
			r.Orders = replica.Report.Orders
		case replica.Report.Hash == first.Report.Hash:
			continue // the same state has the same violations
		default:
			note(Replicas, "%s and %s have different states at entry %d", first.Node, replica.Node, replica.Report.AppliedIndex)
		}
		for _, violation := range replica.Report.Listed {
			note(violation.Invariant, "%s: %s", replica.Node, violation.Detail)
		}
	}
	r.Sound = len(r.Problems) == 0
	return r
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(r.Replicas) > 0 {
		fmt.Fprintln(table, "replica\tat entry\torders\tlive\tevents\tledger entries\tviolations\thash")
	} else if r.Sound {
		fmt.Fprintf(table, "The archive has %d orders.\n", r.Orders)
	}
	for _, replica := range r.Replicas {
		if found := replica.Report; found != nil {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%.16s\n",
				replica.Node, found.AppliedIndex, found.Orders, found.LiveOrders, found.Events, found.Entries, found.Violations, found.Hash)
		} else {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\t-\t-\t-\n", replica.Node)
		}
	}
	fmt.Fprintln(table)
	for _, problem := range r.Problems {
		fmt.Fprintf(table, "%s: %s\n", problem.Invariant, problem.Detail)
	}
	if r.Sound && r.LogEntries > 0 {
		fmt.Fprintf(table, "The log's %d entries are sound.\n", r.LogEntries)
	}
	if r.Sound {
		fmt.Fprintln(table, "Every invariant holds.")
	}
	return table.Flush()
}
