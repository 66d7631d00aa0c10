package attention

import (
	"strings"
	"time"
)

// RouterHeader carries a Router, as JSON, with a request for a cell's health.
const RouterHeader = "Tiffin-Router"

// Router is what only a router knows about a city.
type Router struct {
	PublishableKey       string    `json:"publishableKey,omitempty"`
	CertificateExpiresAt time.Time `json:"certificateExpiresAt,omitzero"` // of whichever of its certificates ends first
	ConfigRefused        bool      `json:"configRefused,omitzero"`
}

// AddRouter looks at one router.
func (l *List) AddRouter(router Router, now time.Time) {
	switch {
	case router.PublishableKey == "":
		l.add(noPublishableKey, "", "the router has no publishable key for Stripe, so apps cannot show a card form")
	case strings.HasPrefix(router.PublishableKey, "pk_test_"):
		l.add(noPublishableKey, "", "the router's publishable key for Stripe is a test key, so apps cannot take real cards")
	}
	if expiresSoon(router.CertificateExpiresAt, now) {
		l.add(routerCertificateExpiring, "", "a certificate of the router ends on %s", router.CertificateExpiresAt.Format(time.DateOnly))
	}
	if router.ConfigRefused {
		l.add(routerConfigRefused, "", "the router refused its new config, and would not start with it")
	}
}

// RouterKinds lists the kinds that AddRouter finds. A node cannot know of them between requests, so routers have their metric.
var RouterKinds = []*Kind{noPublishableKey, routerCertificateExpiring, routerConfigRefused}
