package cell

import (
	"tiffin/cell/consensus"
	"tiffin/raftfsm/catalog"
)

// ReportPosition notes where a courier is. Only the leader takes reports.
func (n *Node) ReportPosition(courierID string, at catalog.Location) error {
	l := n.leadership.Load()
	if l == nil {
		return consensus.ErrNotLeader
	}
	return l.reporter.Report(l.ctx, courierID, at)
}

// TryReportPosition is a quick ReportPosition for a location that has been checked.
// It does nothing and returns false if ReportPosition would refuse or wait for the log.
func (n *Node) TryReportPosition(courierID string, at catalog.Location) bool {
	l := n.leadership.Load()
	return l != nil && l.reporter.TryReport(courierID, at)
}
