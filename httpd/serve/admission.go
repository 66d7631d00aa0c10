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

// A request takes one slot, and one more for every bytesPerSlot of its body.
const bytesPerSlot = 8 << 10

// Admission bounds how many of a city's requests are under way and how many are waiting. Each kind of
// request has its own queue, and new orders have the fewest slots. A flood of new orders therefore waits
// or is shed here, without holding up the orders that are already in progress.
type Admission struct {
	newOrders, browsing, rest queue
}

type queue struct {
	what       string // names its requests in a refusal
	slots      *semaphore.Weighted
	maxWaiting int64
	waiting    atomic.Int64
}

// NewAdmission returns an Admission with every slot free.
func NewAdmission() *Admission {
	return &Admission{
		newOrders: queue{what: "new orders", slots: semaphore.NewWeighted(256), maxWaiting: 4096},
		browsing:  queue{what: "reads", slots: semaphore.NewWeighted(1024), maxWaiting: 4096},
		rest:      queue{what: "requests", slots: semaphore.NewWeighted(2048), maxWaiting: 8192},
	}
}

// Permit holds the slots of an admitted request.
type Permit struct {
	queue *queue
	slots int64
}

// Leave frees the slots.
func (p Permit) Leave() { p.queue.slots.Release(p.slots) }

// Enter waits for free slots, first come first served. If the queue is full or the timeout passes, it refuses the request as overload.
func (a *Admission) Enter(ctx *fasthttp.RequestCtx, route *api.Route, timeout time.Duration) (Permit, error) {
	permit := Permit{queue: a.queueFor(ctx, route), slots: 1 + int64(len(ctx.PostBody()))/bytesPerSlot}
	q := permit.queue
	if q.slots.TryAcquire(permit.slots) {
		return permit, nil
	}
	defer q.waiting.Add(-permit.slots)
	waiting := q.waiting.Add(permit.slots)
	if waiting <= q.maxWaiting {
		wait, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		if err := q.slots.Acquire(wait, permit.slots); err == nil {
			return permit, nil
		}
	}
	return Permit{}, refusal.Overload("too many %s are waiting; nothing was changed", q.what)
}

func (a *Admission) queueFor(ctx *fasthttp.RequestCtx, route *api.Route) *queue {
	switch {
	case route.City == api.CityOfCheckout:
		return &a.newOrders
	// These need no leader, and must not wait behind requests that are waiting for one.
	case ctx.IsGet() && (route.Roles == nil || route.Stream || ctx.QueryArgs().GetBool("stale")):
		return &a.browsing
	default:
		return &a.rest
	}
}
