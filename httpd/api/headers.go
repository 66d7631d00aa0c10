package api

// Headers that Tiffin reads or adds.
const (
	// HeaderIdempotencyKey makes a caller's write safe to repeat.
	HeaderIdempotencyKey = "Idempotency-Key"
	// HeaderRequestID is set by whoever passes a request on to a node, and is the same on
	// each retry. A node never passes on a request that has one.
	HeaderRequestID = "Tiffin-Request-Id"
	// HeaderLeader is the URL of the city's leader, as far as the answering node knows.
	HeaderLeader = "Tiffin-Leader"
	// HeaderMembers is the URLs of the city's voters, separated by spaces. A node that has a leader adds it to /livez.
	HeaderMembers = "Tiffin-Members"
	// HeaderStripeSignature takes the place of a token on the payment provider's webhooks.
	HeaderStripeSignature = "Stripe-Signature"
	// HeaderLastEventID resumes a stream. The query parameter QueryLastEventID does too,
	// and the header wins.
	HeaderLastEventID = "Last-Event-ID"
	// QueryLastEventID takes the place of the header, which an EventSource cannot set.
	QueryLastEventID = "lastEventId"
)

// MaxKeyBytes is the limit on an Idempotency-Key.
const MaxKeyBytes = 255
