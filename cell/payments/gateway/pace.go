package gateway

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// turnLife keeps the calls that something has held up from all being sent at once, on turns from long ago.
const turnLife = time.Second

// mainEndpoints has the request that each kind of call is mainly made of.
var mainEndpoints = map[order.CallKind]string{
	order.Authorise: "POST payment_intents",
	order.Capture:   "POST payment_intents/{id}/capture",
	order.Void:      "POST payment_intents/{id}/cancel",
	order.Refund:    "POST refunds",
	order.LookUp:    "GET payment_intents/{id}",
}

// endpointOf names a request as Stripe counts it: by its method and path, whatever object it is about.
func endpointOf(request *http.Request) string {
	_, path, _ := strings.Cut(request.URL.Path, "/v1/")
	parts := strings.Split(path, "/")
	if len(parts) > 1 && parts[1] != "search" {
		parts[1] = "{id}"
	}
	return request.Method + " " + strings.Join(parts, "/")
}

// pacer keeps requests within the provider's two rate limits: one for the account, and one for each endpoint.
type pacer struct {
	account     *rate.Limiter
	perEndpoint int

	mu        sync.Mutex
	endpoints map[string]*rate.Limiter
}

func newPacer(config configs.Payments) *pacer {
	// A whole second's burst would let twice the limit through in the first second.
	return &pacer{
		account:     newLimiter(config.CallsPerSecond, config.CallsPerSecond/10),
		perEndpoint: config.EndpointLimit(),
		endpoints:   map[string]*rate.Limiter{},
	}
}

func newLimiter(perSecond, burst int) *rate.Limiter {
	if perSecond == 0 {
		return rate.NewLimiter(rate.Inf, 1)
	}
	return rate.NewLimiter(rate.Limit(perSecond), max(burst, 1))
}

func (p *pacer) limiterOf(endpoint string) *rate.Limiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.endpoints[endpoint] == nil {
		p.endpoints[endpoint] = newLimiter(p.perEndpoint, p.perEndpoint/25)
	}
	return p.endpoints[endpoint]
}

// wait returns when a request may be sent. It waits for the endpoint first, so that the queue
// for a busy endpoint takes nothing of the account's limit from the others.
func (p *pacer) wait(request *http.Request) error {
	ctx, endpoint := request.Context(), endpointOf(request)
	if turn, ok := ctx.Value(turnKey{}).(*Turn); ok && turn.use(endpoint) {
		return nil
	}
	if err := p.limiterOf(endpoint).Wait(ctx); err != nil {
		return err
	}
	return p.account.Wait(ctx)
}

// Turn is room under the rate limits for a call's main request. It lets the caller choose which call goes next,
// instead of leaving them all to queue. Any further request of the call waits by itself, ahead of later turns.
type Turn struct {
	endpoint string
	takenAt  time.Time
	isUsed   atomic.Bool
}

type turnKey struct{}

func (t *Turn) use(endpoint string) bool {
	return t != nil && t.endpoint == endpoint && time.Since(t.takenAt) < turnLife && t.isUsed.CompareAndSwap(false, true)
}

func withTurn(ctx context.Context, turn *Turn) context.Context {
	return context.WithValue(ctx, turnKey{}, turn)
}

// TakeTurn takes a turn for one kind of call. If there is none now, it returns nil and the least time until there is.
func (g *Gateway) TakeTurn(kind order.CallKind) (*Turn, time.Duration) {
	now, endpoint := time.Now(), mainEndpoints[kind]
	limiter := g.pacer.limiterOf(endpoint)
	if wait := max(untilRoom(limiter, now), untilRoom(g.pacer.account, now)); wait > 0 {
		return nil, wait
	}
	limiter.ReserveN(now, 1)
	g.pacer.account.ReserveN(now, 1)
	return &Turn{endpoint: endpoint, takenAt: now}, 0
}

func untilRoom(limiter *rate.Limiter, now time.Time) time.Duration {
	if limiter.Limit() == rate.Inf {
		return 0
	}
	missing := 1 - limiter.TokensAt(now)
	return time.Duration(missing / float64(limiter.Limit()) * float64(time.Second))
}
