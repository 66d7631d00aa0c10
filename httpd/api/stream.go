package api

import "time"

// What a router must know of a node's stream to carry it across a failure.
const (
	// StreamHead opens every stream. The body is not chunked, and ends with the connection.
	StreamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n" +
		"X-Accel-Buffering: no\r\nConnection: close\r\n\r\n"

	// StreamMark starts a comment line that ends in the id after which to resume. A node
	// sends one once a new stream has caught up, and then as its heartbeat.
	StreamMark = ": at "

	// StreamHeartbeat is the longest that a healthy stream is silent.
	StreamHeartbeat = 2 * time.Second
)
