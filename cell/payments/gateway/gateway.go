// Package gateway is Tiffin's one payment adapter. It speaks Stripe's
// PaymentIntents protocol, to Stripe or to the local sandbox. All the amounts
// that it takes and gives are in ISO 4217 minor units.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const (
	// maxKeyBytes is Stripe's limit, less room for the longest suffix.
	maxKeyBytes = 255 - len(customerSuffix)
	// keyLife is how long an idempotency key is relied on: an hour less than the 24 that Stripe promises.
	keyLife = 23 * time.Hour
)

// The names in an object's metadata. Each kind of call stores its key under a name of its own,
// because a capture's metadata is merged into the authorisation's.
const (
	orderField     = "order_id"
	authoriseField = "authorise_key"
	captureField   = "capture_key"
	refundField    = "refund_key"
)

// Options says which provider account to use.
type Options struct {
	// Config's URL has no default here, so that nothing reaches Stripe by accident.
	Config configs.Payments
	// Currency is the ISO 4217 code, in upper case, of every amount.
	Currency string
	// Transport defaults to a pool sized for 64 calls at once.
	Transport http.RoundTripper
}

// Request is a frozen call, and what the state knows about its payment.
type Request struct {
	order.Call
	OrderID string
	// Age is the time since the call was frozen.
	Age        time.Duration
	Card       order.Card
	SaveCard   bool
	OffSession bool
	// Intent may have its ID even for an open Authorise, from a webhook.
	Intent order.Intent
	// AbandonedFor is the time since the order ended and an Authorise was last wanted; 0 while it is live.
	AbandonedFor time.Duration
	// Refunded and Disputes are what the cell knows of, by which a refund that is refused can be explained.
	Refunded int64
	Disputes *order.Disputes
	// RecordsDisputes says that the result may show disputes. A cell of version 1 cannot record them.
	RecordsDisputes bool
	// Turn may be nil, and the call then waits for the rate limits.
	Turn *Turn
}

// Gateway makes calls for one account and currency. It is safe for concurrent use.
type Gateway struct {
	provider   *stripe.Client
	httpClient *http.Client
	pacer      *pacer
	config     configs.Payments
	unit       unit
}

// New checks the options. It does not contact the provider.
func New(options Options) (*Gateway, error) {
	config := options.Config
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the payment provider's URL must start with http:// or https:// and name a host")
	}
	if config.SecretKey == "" {
		return nil, errors.New("the payment provider's secret key is empty")
	}
	unit, err := unitOf(options.Currency)
	if err != nil {
		return nil, err
	}
	pacer := newPacer(config)
	httpClient := newHTTPClient(options.Transport, pacer)
	backends := stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:               new(config.URL),
		HTTPClient:        httpClient,
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
	})
	return &Gateway{
		provider:   stripe.NewClient(config.SecretKey, stripe.WithBackends(backends)),
		httpClient: httpClient,
		pacer:      pacer,
		config:     config,
		unit:       unit,
	}, nil
}

// Close drops idle connections. Calls under way are left to finish.
func (g *Gateway) Close() {
	g.httpClient.CloseIdleConnections()
}

// Do makes one attempt at a call. A nil error is a final answer. After an error the caller must repeat the
// request, from any node: the outcome is unknown, the trouble will pass, or it is a *RejectedError.
// The amount and the card must stay the same.
func (g *Gateway) Do(ctx context.Context, request Request) (order.CallResult, error) {
	result, err := g.do(withTurn(ctx, request.Turn), request)
	if err != nil {
		return order.CallResult{}, fmt.Errorf("call %q of order %s: %w", request.Key, request.OrderID, g.redact(ctx, err))
	}
	result.Key = request.Key
	return result, nil
}

func (g *Gateway) do(ctx context.Context, r Request) (order.CallResult, error) {
	// Without a key the SDK would invent one, and a repeat would move the money again.
	if strings.TrimSpace(r.Key) == "" || len(r.IdempotencyKey()) > maxKeyBytes {
		return order.CallResult{}, fmt.Errorf("a call needs a key of 1 to %d bytes", maxKeyBytes)
	}
	if r.Kind != order.Authorise && r.Intent.ID == "" {
		return order.CallResult{}, errors.New("a call needs the id of its payment intent")
	}
	switch r.Kind {
	case order.Authorise:
		return g.authorise(ctx, r)
	case order.Capture:
		return g.capture(ctx, r)
	case order.Void:
		return g.void(ctx, r)
	case order.Refund:
		return g.refund(ctx, r)
	case order.LookUp:
		return g.lookUp(ctx, r)
	default:
		return order.CallResult{}, fmt.Errorf("there is no call of kind %d", r.Kind)
	}
}

// keyMayHaveExpired tells whether sending the call again could run it again.
func (r Request) keyMayHaveExpired() bool { return r.Age > keyLife }

// metadata lets a call's effect be found without its idempotency key.
func (r Request) metadata(keyField string) map[string]string {
	return map[string]string{orderField: r.OrderID, keyField: r.Key}
}

func withKey(key string) stripe.Params { return stripe.Params{IdempotencyKey: &key} }
