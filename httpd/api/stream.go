package api

import (
	"time"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// What a router must know of a node's stream to carry it across a failure.
const (
	// StreamHead opens every stream. The body is not chunked, and ends with the connection.
	StreamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n" +
		"X-Accel-Buffering: no\r\nConnection: close\r\n\r\n"

	// StreamMark starts a comment line that ends in the place from which to resume: an id, with "+" and a count
	// once an order has had notifications. A node sends one in each of those, once a new stream has caught up, and as its heartbeat.
	StreamMark = ": at "

	// StreamHeartbeat is the longest that a healthy stream is silent.
	StreamHeartbeat = 25 * time.Second
)

// Estimate is the data of an order's named event "estimate".
type Estimate struct {
	ChildID string `json:"childId"`
	ETA
}

// CourierPosition is the data of an order's named event "position".
type CourierPosition struct {
	ChildID   string `json:"childId"`
	CourierID string `json:"courierId"`
	catalog.Location
	At logtime.Time `json:"at"`
}
