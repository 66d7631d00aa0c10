package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	pooledConnections = 64
	// requestTimeout is a backstop for a context that has no deadline.
	requestTimeout = 80 * time.Second
	failuresToOpen = 20
	probeAfter     = time.Second
)

var errServerFault = errors.New("the provider failed")

func newHTTPClient(transport http.RoundTripper, pacer *pacer) *http.Client {
	if transport == nil {
		transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConns:        pooledConnections,
			MaxIdleConnsPerHost: pooledConnections,
			IdleConnTimeout:     time.Minute,
			TLSHandshakeTimeout: 10 * time.Second,
		}
	}
	return &http.Client{
		Transport: newGuard(transport, pacer),
		Timeout:   requestTimeout,
		// Following a redirect would turn a POST into a GET, or send the secret key elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("the provider's URL redirects")
		},
	}
}

// guard puts every request, look-ups and pages too, behind the rate limits and the breaker.
type guard struct {
	next    http.RoundTripper
	pacer   *pacer
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
}

func newGuard(next http.RoundTripper, pacer *pacer) *guard {
	return &guard{
		next:  next,
		pacer: pacer,
		breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     probeAfter,
			ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
			// A cancelled request says nothing about the provider's health, but one that times out does.
			IsExcluded: func(err error) bool { return errors.Is(err, context.Canceled) },
		}),
	}
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	report, err := g.admit(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := g.next.RoundTrip(request)
	// A replayed 5xx is an old failure, and shows that the provider is working now.
	if err == nil && response.StatusCode >= http.StatusInternalServerError && !isReplay(response.Header) {
		report(errServerFault)
	} else {
		report(err)
	}
	return response, err
}

func (g *guard) admit(request *http.Request) (report func(error), err error) {
	// The breaker is checked before the rate limit, so that a request does not queue only to fail.
	// It admits the request only afterwards, so that its one probe is not stuck in the queue.
	if g.breaker.State() == gobreaker.StateOpen {
		return nil, gobreaker.ErrOpenState
	}
	if err := g.pacer.wait(request); err != nil {
		return nil, err
	}
	return g.breaker.Allow()
}

// CloseIdleConnections is what http.Client looks for in its transport.
func (g *guard) CloseIdleConnections() {
	if pool, ok := g.next.(interface{ CloseIdleConnections() }); ok {
		pool.CloseIdleConnections()
	}
}

// isReplay tells whether a reply is a copy of the first reply to its key, and so shows things as they were then.
func isReplay(header http.Header) bool { return header.Get("Idempotent-Replayed") == "true" }
