package api

import "tiffin/raftfsm/audit"

// Audit is the reply of POST /cities/{id}/audits, which starts one, and of GET
// /cities/{id}/audits/{auditId}. Every replica examines its state at the same log entry.
type Audit struct {
	AuditID  string         `json:"auditId"`
	Replicas []ReplicaAudit `json:"replicas"`
}

// ReplicaAudit has a report unless it is pending or has a failure.
type ReplicaAudit struct {
	Node    string        `json:"node"`
	Pending bool          `json:"pending,omitzero"`
	Failure string        `json:"failure,omitempty"`
	Report  *audit.Report `json:"report,omitempty"`
}
