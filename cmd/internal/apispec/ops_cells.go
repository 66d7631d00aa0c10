package main

import (
	"fmt"
	"net/http"

	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
)

var cells = section{tag{"Cells", "The nodes that keep a city, and its data. The `tiffin` command calls most of these."}, map[string]operation{
	"getCell": {
		summary: "Read the health of a city's nodes",
		about:   "Any node answers, with or without a leader.",
		reply: api.Cell{
			City: cityID, Leader: "blr-1", FailuresTolerable: 1, Members: []api.Node{node(1, "leader"), node(2, "follower"), node(3, "follower")}, PlacedOrders: 48210,
			Backlog: api.Backlog{LiveOrders: 212, OpenQuotes: 57, WaitingChildren: 9, ProviderCalls: 2, OldestProviderCallSeconds: 0.3},
		},
	},
	"addCellMember": {
		summary: "Add a node",
		about:   "Start it first, with an empty data directory. It gets its vote once it has caught up. Adding it again changes nothing.",
		body:    node(4, "").NodeBody, unkeyed: true,
		refusals: ofState,
	},
	"removeCellMember": {
		summary:  "Remove a node",
		about:    "It is refused if the rest could not keep a majority. Removing it again changes nothing.",
		unkeyed:  true,
		refusals: ofState,
	},
	"transferLeader": {
		summary: "Have a node lead",
		body:    api.LeaderBody{Member: "blr-2"}, unkeyed: true,
		gives:    "That node leads.",
		refusals: ofState,
	},
	"startAudit": {
		summary: "Start an audit",
		about:   "Every replica examines its state at the same entry of the log.",
		reply:   api.Audit{AuditID: auditID},
	},
	"getAudit": {
		summary: "Read an audit",
		about:   "Ask until no replica is `pending`. A node remembers only its last audit.",
		reply: api.Audit{AuditID: auditID, Replicas: []api.ReplicaAudit{
			{Node: "blr-1", Report: &audit.Report{AppliedIndex: 731902, Hash: digest, Orders: 48210, LiveOrders: 212, Events: 530118, Entries: 96004}},
			{Node: "blr-2", Pending: true},
		}},
	},
	"getBackup": {
		summary:    "Download a backup",
		about:      "The node first reads its whole state, so the reply may be silent for minutes. Check the file with `tiffin verify`.",
		parameters: with(stale),
		others:     map[int]response{http.StatusOK: {Description: "The file.", Content: content{api.BackupType: {}}}},
	},
	"getRecovery": {
		summary:    "Read a city's last restore or recovery",
		parameters: with(stale),
		reply:      api.Recovery{At: minute(40), StateOf: minute(-20), PaymentsPaused: true, LostFrom: groupID, LostUntil: orderID},
	},
	"resumePayments": {
		summary: "Resume payments after a restore",
		about:   "Leave it to `tiffin reconcile --adopt`, which first compares the city's books with the provider's.",
		body:    api.ResumeBody{LastOrderID: orderID},
		reply:   api.Recovery{At: minute(40), StateOf: minute(-20), LostFrom: groupID, LostUntil: orderID},
	},
	"getArchive": {
		summary: "Copy old orders",
		about:   "It gives settled orders that have not changed since a day, and removes nothing. An unknown parameter is an error.",
		parameters: with(
			query("before", aDay, "A day on the city's clock.").needed("2030-04-01"),
			query("withoutPersonal", aBoolean, "Leaves out addresses, contacts, notes and reasons."),
			cursor,
		),
		reply: api.ArchivePage[api.ArchivedOrder]{Kept: map[string]int{"debtOrRefundDue": 1}, Orders: []api.ArchivedOrder{{
			Order: orderWith("DELIVERED", 9, deliveredChild, captured), Events: history, Entries: []api.Entry{captureEntry}, Payments: []api.PaymentRecord{paymentRecord}, Timezone: timezone,
		}}},
	},
	"removeArchived": {
		summary: "Remove orders that have been copied",
		about:   "One that has changed since it was copied stays.",
		body:    api.Removal{Orders: []api.Copy{{OrderID: orderID, Version: 9, Entries: 2}}},
		reply:   api.Removed{Removed: 1},
	},
	"erase": {
		summary: "Erase a customer's personal data",
		about:   "Their addresses, contacts, notes, reasons and saved cards go, and amounts and events stay. Send it again with each `nextCursor`.",
		body:    api.ErasureBody{CustomerID: customerID},
		reply:   api.Erased{Erased: 14},
	},
	"stepClock": {
		summary: "Step a virtual clock",
		about: "It is for tests and replays, and a city on the real clock answers 404. " +
			"The reply comes once the deadlines that are due have fired, the provider has answered every call, and dispatch has run.",
		body: api.Clock{Now: minute(9)}, unkeyed: true,
		reply: api.Stepped{Now: minute(9), Couriers: []string{courierID}},
	},
}}

func node(number int, role string) api.Node {
	return api.Node{
		ID: fmt.Sprint("blr-", number), NodeBody: api.NodeBody{Raft: fmt.Sprintf("10.0.0.1%d:7001", number), URL: fmt.Sprintf("https://10.0.0.1%d:7000", number)},
		Role: role, Voter: true, Term: 4, AppliedIndex: 731902, DiskFreeBytes: 80 << 30, DiskBytes: 100 << 30, StateBytes: 310 << 20,
	}
}
