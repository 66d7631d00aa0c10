package payments

import (
	"cmp"
	"container/list"
	"slices"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
)

const (
	// deferredTurns is how many calls may overtake a deferred lane before it gets one turn. Without that turn, a busy
	// city would never find a customer who has passed 3-D Secure, if neither their app nor a webhook said so.
	deferredTurns = 10
	// openPerFreePlace keeps an endpoint that hangs from taking every place: a lane may have this many for each that is free.
	openPerFreePlace = 4
)

// laneID says which calls wait together. Each kind of call has an endpoint, and so a rate limit, of its own.
type laneID struct {
	kind order.CallKind
	// isDeferred is for calls that nobody is known to be waiting for, or that keep failing.
	isDeferred bool
}

// lane is a queue in which customers take turns, so that each waits for at most one call of every other.
type lane struct {
	laneID
	customers  list.List                // each a *list.List of one customer's tasks, in the order of their turns
	byCustomer map[string]*list.Element // of customers
	open       int
	dueTurn    int // the lane that has been due for longest goes first
}

// queue chooses the call that goes next. It is not safe for concurrent use.
type queue struct {
	lanes []*lane
	turns int
	open  int
}

func (q *queue) lane(id laneID) *lane {
	if i := slices.IndexFunc(q.lanes, func(l *lane) bool { return l.laneID == id }); i >= 0 {
		return q.lanes[i]
	}
	added := &lane{laneID: id, byCustomer: map[string]*list.Element{}}
	q.lanes = append(q.lanes, added)
	return added
}

// put queues a task in a lane. If it is queued in another, it moves.
func (q *queue) put(t *task, id laneID) {
	if t.place != nil {
		if t.lane.laneID == id {
			return
		}
		t.lane.remove(t)
	}
	l := q.lane(id)
	if l.customers.Len() == 0 && l.isDeferred {
		l.dueTurn = q.turns + deferredTurns
	}
	if l.byCustomer[t.customer] == nil {
		l.byCustomer[t.customer] = l.customers.PushBack(list.New())
	}
	t.lane = l
	t.place = l.byCustomer[t.customer].Value.(*list.List).PushBack(t)
}

func (l *lane) remove(t *task) {
	customer := l.byCustomer[t.customer]
	theirs := customer.Value.(*list.List)
	theirs.Remove(t.place)
	t.place = nil
	if theirs.Len() == 0 {
		l.customers.Remove(customer)
		delete(l.byCustomer, t.customer)
	}
}

// next opens the first task for which the rate limits have room. If there is none, it returns nil and how long
// to wait for room, which is 0 if only a new task or the end of an open one can help.
func (q *queue) next(takeTurn func(order.CallKind) (*gateway.Turn, time.Duration)) (*task, time.Duration) {
	slices.SortStableFunc(q.lanes, func(a, b *lane) int { return cmp.Compare(a.dueTurn, b.dueTurn) })
	var soonest time.Duration
	for _, l := range q.lanes {
		if l.customers.Len() == 0 || l.open >= openPerFreePlace*(maxOpenCalls-q.open) {
			continue
		}
		turn, wait := takeTurn(l.kind)
		if turn != nil {
			return q.openFirst(l, turn), 0
		}
		soonest = min(cmp.Or(soonest, wait), wait)
	}
	return nil, soonest
}

func (q *queue) openFirst(l *lane, turn *gateway.Turn) *task {
	customer := l.customers.Front()
	l.customers.MoveToBack(customer)
	t := customer.Value.(*list.List).Front().Value.(*task)
	l.remove(t)
	t.turn = turn
	l.open++
	q.open++
	q.turns++
	l.dueTurn = q.turns
	if l.isDeferred {
		l.dueTurn += deferredTurns
	}
	return t
}

// close frees the place of a task that next has opened.
func (q *queue) close(t *task) {
	t.lane.open--
	q.open--
}
