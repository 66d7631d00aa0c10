package serve

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/semaphore"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// A request counts once, and once more for each of these in its body.
const bytesPerPlace = 8 << 10

// Gate bounds the requests that one city has under way and waiting. Each kind has a lane
// of its own, and that of new orders is narrow: a flood of them waits here, and is shed
// here, while orders under way pass by.
type Gate struct {
	newOrders, browsing, rest lane
}

type lane struct {
	what       string
	places     *semaphore.Weighted
	maxWaiting int64
	waiting    atomic.Int64
}

// NewGate returns an empty gate.
func NewGate() *Gate {
	return &Gate{
		newOrders: lane{what: "new orders", places: semaphore.NewWeighted(256), maxWaiting: 4096},
		browsing:  lane{what: "reads", places: semaphore.NewWeighted(1024), maxWaiting: 4096},
		rest:      lane{what: "requests", places: semaphore.NewWeighted(2048), maxWaiting: 8192},
	}
}

// Pass is a request's place at a gate.
type Pass struct {
	lane   *lane
	places int64
}

// Leave gives the place up.
func (p Pass) Leave() { p.lane.places.Release(p.places) }

// Enter waits for a place, first come first served, or refuses the request as overload.
func (g *Gate) Enter(ctx *fasthttp.RequestCtx, route *api.Route, patience time.Duration) (Pass, error) {
	pass := Pass{lane: g.laneOf(ctx, route), places: 1 + int64(len(ctx.PostBody()))/bytesPerPlace}
	l := pass.lane
	if l.places.TryAcquire(pass.places) {
		return pass, nil
	}
	defer l.waiting.Add(-pass.places)
	if l.waiting.Add(pass.places) <= l.maxWaiting {
		wait, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if l.places.Acquire(wait, pass.places) == nil {
			return pass, nil
		}
	}
	return Pass{}, refusal.Overload("too many %s are waiting; nothing was changed", l.what)
}

func (g *Gate) laneOf(ctx *fasthttp.RequestCtx, route *api.Route) *lane {
	switch {
	case route.City == api.CityOfCheckout:
		return &g.newOrders
	// These need no leader, and must not wait behind requests that are waiting for one.
	case ctx.IsGet() && (route.Roles == nil || route.Stream || ctx.QueryArgs().GetBool("stale")):
		return &g.browsing
	default:
		return &g.rest
	}
}
