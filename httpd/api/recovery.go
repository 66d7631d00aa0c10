package api

import (
	"time"

	"tiffin/raftfsm/logtime"
)

// The operations for backing a city up, and for finishing a restore.
var (
	GetBackup = declare(Operation[None, None]{
		Route: Route{
			Name:       "getBackup",
			Method:     get,
			Path:       "/cities/{id}/backup",
			Roles:      operators,
			City:       CityInID,
			Download:   true,
			Parameters: []Parameter{stale},
			Section:    cellsSection,
			Summary:    "Download a backup",
			Description: "The node first reads its whole state, so minutes may pass before the first bytes arrive. Check the " +
				"file with `tiffin verify`.",
			ReplyDescription: "The backup file.",
			ReplyContent:     []Content{{MediaType: BackupType}},
		},
	})

	GetRecovery = declare(Operation[None, Recovery]{
		Route: Route{
			Name:       "getRecovery",
			Method:     get,
			Path:       "/cities/{id}/recovery",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    cellsSection,
			Summary:    "Read a city's last restore or recovery",
		},
		ExampleReply: Recovery{
			At:             minute(40),
			StateOf:        minute(-20),
			PaymentsPaused: true,
			LostFrom:       exampleGroupID,
			LostUntil:      exampleOrderID,
		},
	})

	ResumePayments = declare(Operation[ResumeBody, Recovery]{
		Route: Route{
			Name:    "resumePayments",
			Method:  post,
			Path:    "/cities/{id}/recovery/resume-payments",
			Roles:   operators,
			City:    CityInID,
			Leader:  true,
			Section: cellsSection,
			Summary: "Resume payments after a restore",
			Description: "Use `tiffin reconcile --adopt` rather than calling this directly. It first compares the city's books " +
				"with the payment provider's.",
		},
		ExampleRequest: ResumeBody{LastOrderID: exampleOrderID},
		ExampleReply:   Recovery{At: minute(40), StateOf: minute(-20), LostFrom: exampleGroupID, LostUntil: exampleOrderID},
	})
)

// Recovery is the last restore or recovery of a city. If there has never been one, only `paymentsPaused` is present.
type Recovery struct {
	At logtime.Time `json:"at,omitzero"`
	// The time of the last change that the restored state contains.
	StateOf        logtime.Time `json:"stateOf,omitzero"`
	PaymentsPaused bool         `json:"paymentsPaused"`
	// If the city does not have an order whose id lies between this and `lostUntil`, that order was lost.
	LostFrom  string `json:"lostFrom,omitempty"`
	LostUntil string `json:"lostUntil,omitempty"`
}

// ResumeBody is what the payment provider knows about the orders that the city has lost.
type ResumeBody struct {
	// The highest order id that the provider has seen.
	LastOrderID string `json:"lastOrderId,omitempty"`
}

// What a router must know of a backup to pass it on.
const (
	BackupType = "application/zstd"
	// BackupHead opens the reply. The body is chunked, so that the caller can tell if it has been cut short.
	BackupHead = "HTTP/1.1 200 OK\r\nContent-Type: " + BackupType + "\r\nCache-Control: no-store\r\nTransfer-Encoding: chunked\r\n" +
		"X-Accel-Buffering: no\r\nConnection: close\r\n\r\n"
	// BackupIdleTimeout is the longest that either side may be silent. It is long because a node first reads its
	// whole state.
	BackupIdleTimeout = 15 * time.Minute
)
