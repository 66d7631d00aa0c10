// Package gateway is Tiffin's one payment adapter. It speaks Stripe's
// PaymentIntents protocol, to Stripe or to the local sandbox.
//
// Every call keeps one contract. A nil error is a final answer: the call is
// done, or it is refused for good, has moved no money and leaves no hold open.
// An error means that the outcome is unknown or that the trouble will pass, and
// the caller must repeat the identical Call, from any node. The gateway has no
// retry loop of its own.
package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"
)

const (
	pooledConnections = 64
	// requestTimeout is a backstop for a context that has no deadline.
	requestTimeout = 80 * time.Second
	// maxKeyBytes is Stripe's limit, less the room that releasing a hold needs.
	maxKeyBytes = 255 - len(releaseSuffix)
)

// Options says which provider account to use.
type Options struct {
	// URL is the provider's address. It has no default, so that nothing reaches
	// Stripe by accident.
	URL       string
	SecretKey string
	// Currency is the ISO 4217 code, in upper case, of every amount.
	Currency string
	// Transport defaults to a pool sized for 64 calls at once.
	Transport http.RoundTripper
}

// Call is one request to the provider. Once tried, it must never change.
type Call struct {
	// Key is the idempotency key, unique within the provider account.
	Key     string
	OrderID string
	// Amount is in ISO 4217 minor units. Void ignores it.
	Amount int64
	// MethodID is the card, for Authorise.
	MethodID string
	// IntentID is what Authorise returned, for every other call.
	IntentID string
}

// Result is the provider's final answer.
type Result struct {
	// IntentID is empty only if an authorisation was refused before it began.
	IntentID string
	// Refusal is empty on success, and otherwise the provider's stable code,
	// such as card_declined.
	Refusal string
}

// Gateway makes calls for one account and currency. It is safe for concurrent use.
type Gateway struct {
	provider   *stripe.Client
	httpClient *http.Client
	secretKey  string
	unit       unit
}

// New checks the options. It does not contact the provider.
func New(options Options) (*Gateway, error) {
	address, err := url.Parse(options.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the payment provider's URL must start with http:// or https:// and name a host")
	}
	if options.SecretKey == "" {
		return nil, errors.New("the payment provider's secret key is empty")
	}
	unit, err := unitOf(options.Currency)
	if err != nil {
		return nil, err
	}
	httpClient := newHTTPClient(options.Transport)
	backends := stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:               new(options.URL),
		HTTPClient:        httpClient,
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
	})
	return &Gateway{
		provider:   stripe.NewClient(options.SecretKey, stripe.WithBackends(backends)),
		httpClient: httpClient,
		secretKey:  options.SecretKey,
		unit:       unit,
	}, nil
}

// Close drops idle connections. Calls under way are left to finish.
func (g *Gateway) Close() {
	g.httpClient.CloseIdleConnections()
}

func newHTTPClient(transport http.RoundTripper) *http.Client {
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
		Transport: transport,
		Timeout:   requestTimeout,
		// Following one would turn a POST into a GET, or send the key elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("the provider's URL redirects")
		},
	}
}

// params is what every write carries. Without a key the SDK would invent one,
// and a retry would then move the money again.
func (c Call) params() (stripe.Params, error) {
	if strings.TrimSpace(c.Key) == "" || len(c.Key) > maxKeyBytes {
		return stripe.Params{}, fmt.Errorf("a call needs a key of 1 to %d bytes", maxKeyBytes)
	}
	return stripe.Params{IdempotencyKey: new(c.Key)}, nil
}

// intentParams is params for a call on an existing intent.
func (c Call) intentParams() (stripe.Params, error) {
	if c.IntentID == "" {
		return stripe.Params{}, errors.New("a call needs the id of its payment intent")
	}
	return c.params()
}

// metadata lets a call be found after its key has expired. Each step has its own
// name, because a capture's metadata is merged into the authorisation's.
func (c Call) metadata(step string) map[string]string {
	return map[string]string{"order_id": c.OrderID, step + "_key": c.Key}
}
