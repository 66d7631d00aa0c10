package router

import (
	"bytes"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	burstSeconds = 4
	// maxCallers bounds the limiter's memory. A caller who is evicted merely gets a fresh allowance.
	maxCallers = 500_000
)

// limiter limits each caller's requests and streams. It knows callers by their token or, without a valid one, by address.
type limiter struct {
	limits     atomic.Pointer[configs.CallerLimits]
	timing     *timing
	allowances *otter.Cache[allowanceKey, *rate.Limiter]

	mu      sync.Mutex
	streams map[order.Actor]int
}

// allowanceKey identifies a caller's allowance. It includes the rate, so that a reload takes effect at once.
type allowanceKey struct {
	caller    order.Actor
	address   netip.Addr
	issuedAt  int64
	perSecond int
}

func newLimiter(timing *timing) *limiter {
	return &limiter{
		timing:     timing,
		streams:    map[order.Actor]int{},
		allowances: otter.Must(&otter.Options[allowanceKey, *rate.Limiter]{MaximumSize: maxCallers}),
	}
}

func (l *limiter) admit(ctx *fasthttp.RequestCtx, route *api.Route, verifier *auth.Verifier) error {
	limits := l.limits.Load()
	if limits.RequestsPerSecond == 0 && limits.StaffRequestsPerSecond == 0 && limits.AddressRequestsPerSecond == 0 {
		return nil
	}
	caller, err := serve.Identify(ctx, route, verifier)
	key := allowanceKey{caller: caller.Actor, perSecond: limits.RequestsPerSecond}
	switch {
	case err != nil:
		key = allowanceKey{address: addressOf(ctx, limits.AddressHeader), perSecond: limits.AddressRequestsPerSecond}
	case caller.IsStaff():
		key.perSecond = limits.StaffRequestsPerSecond
	case caller.Role != order.Customer:
		// A router does not know which tokens are revoked. Each token gets its own allowance, so that a stolen
		// tablet cannot use up the allowance of the one that replaces it.
		key.issuedAt = caller.IssuedAt.Unix()
	}
	if key.perSecond == 0 {
		return nil
	}
	allowance, known := l.allowances.GetIfPresent(key)
	if !known {
		allowance, _ = l.allowances.SetIfAbsent(key, rate.NewLimiter(rate.Limit(key.perSecond), burstSeconds*key.perSecond))
	}
	if !allowance.AllowN(l.timing.now(), 1) {
		return refusal.New(refusal.RateLimited, "request: the caller has passed the limit of %d a second; nothing was changed", key.perSecond)
	}
	return nil
}

// addressOf returns the address by which a caller is limited. It trusts only the header's last entry, which the
// load balancer added. An IPv6 address is cut to its /64, because one home may hold all of that.
func addressOf(ctx *fasthttp.RequestCtx, header string) netip.Addr {
	address, _ := netip.AddrFromSlice(ctx.RemoteIP())
	if lines := ctx.Request.Header.PeekAll(header); header != "" && len(lines) > 0 {
		line := lines[len(lines)-1]
		lastEntry := bytes.TrimSpace(line[bytes.LastIndexByte(line, ',')+1:])
		if named, err := netip.ParseAddr(string(lastEntry)); err == nil {
			address = named
		}
	}
	address = address.Unmap()
	if address.Is6() {
		home, _ := address.Prefix(64)
		return home.Addr()
	}
	return address
}

// openStream counts a stream until leave is called. A bad token is left for a node to refuse.
func (l *limiter) openStream(ctx *fasthttp.RequestCtx, route *api.Route, verifier *auth.Verifier) (leave func(), refused error) {
	caller, _ := serve.Identify(ctx, route, verifier)
	who := caller.Actor
	most := l.limits.Load().Streams
	if who.IsStaff() {
		most = l.limits.Load().StaffStreams
	}
	if most == 0 || who.ID == "" {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.streams[who] >= most {
		return nil, refusal.New(refusal.RateLimited, "request: the caller has %d streams open, which is the limit", most)
	}
	l.streams[who]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.streams[who]--
		if l.streams[who] == 0 {
			delete(l.streams, who)
		}
	}, nil
}
