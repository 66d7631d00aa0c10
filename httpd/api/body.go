package api

import "net/http"

// The limits on a request's body. Each leaves room for the longest text that its fields allow, even if every
// character is written as an escape of 12 bytes.
const (
	// TinyBodyBytes is the least of the limits. It is the default for an operation that takes no body.
	TinyBodyBytes = 1 << 10
	// UsualBodyBytes is the default for an operation that takes a body.
	UsualBodyBytes = 16 << 10

	longTextBodyBytes = 32 << 10 // for an address or a URL
	rulesBodyBytes    = 64 << 10

	// CartBodyBytes is for a cart, and for an event of the payment provider's.
	CartBodyBytes = 256 << 10
	// MaxLargeBodyBytes is for a menu or a delivery zone.
	MaxLargeBodyBytes = 1 << 20
)

func (r *Route) defaultBodyLimit() int {
	if r.Method == http.MethodGet || r.exampleRequest == any(None{}) {
		return TinyBodyBytes
	}
	return UsualBodyBytes
}
