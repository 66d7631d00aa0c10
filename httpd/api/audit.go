package api

import (
	"net/http"

	"tiffin/raftfsm/audit"
)

// The operations that audit a city's replicas.
var (
	StartAudit = declare(Operation[None, Audit]{
		Route: Route{
			Name:        "startAudit",
			Method:      post,
			Path:        "/cities/{id}/audits",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			Status:      http.StatusCreated,
			Section:     cellsSection,
			Summary:     "Start an audit",
			Description: "Every replica examines its state at the same entry of the log.",
		},
		ExampleReply: Audit{AuditID: "12"},
	})

	GetAudit = declare(Operation[None, Audit]{
		Route: Route{
			Name:        "getAudit",
			Method:      get,
			Path:        "/cities/{id}/audits/{auditId}",
			Roles:       operators,
			City:        CityInID,
			Parameters:  []Parameter{inPath("auditId", Text, "The id that `startAudit` returned.", "12")},
			Section:     cellsSection,
			Summary:     "Read an audit",
			Description: "Repeat the request until no replica is `pending`. A node remembers only its latest audit.",
		},
		ExampleReply: Audit{
			AuditID: "12",
			Replicas: []ReplicaAudit{
				{
					Node: "blr-1",
					Report: &audit.Report{
						AppliedIndex: 731902,
						Hash:         exampleDigest,
						Orders:       48210,
						LiveOrders:   212,
						Events:       530118,
						Entries:      96004,
					},
				},
				{Node: "blr-2", Pending: true},
			},
		},
	})
)

// Audit is a check of every replica's state at the same log entry. The replicas' results are present when it is read.
type Audit struct {
	AuditID  string         `json:"auditId"`
	Replicas []ReplicaAudit `json:"replicas"`
}

// ReplicaAudit is one replica's part of an audit. It has a `report` unless it is `pending` or has a `failure`.
type ReplicaAudit struct {
	Node    string        `json:"node"`
	Pending bool          `json:"pending,omitzero"`
	Failure string        `json:"failure,omitempty"`
	Report  *audit.Report `json:"report,omitempty"`
}
