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
	Now                  time.Time `json:"now,omitzero"`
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

// CompareClocks finds what nodes cannot by comparing theirs: that most of them are wrong alike, or that the only one is.
// Its alert compares the cell's clock with Prometheus's instead.
func (l *List) CompareClocks(router Router, cellNow time.Time) {
	const mostSkew = 30 * time.Second // A request may have been retried for some of this.
	if skew := cellNow.Sub(router.Now); !router.Now.IsZero() && skew.Abs() > mostSkew {
		l.add(cellClockWrong, "", "the cell's clock is %s the router's", describeSkew(skew))
	}
}

// RouterKinds lists the kinds that AddRouter finds. A node cannot know of them between requests, so routers have their metric.
var RouterKinds = []*Kind{noPublishableKey, routerCertificateExpiring, routerConfigRefused}
