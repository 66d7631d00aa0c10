package router

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// city is the cell that serves one. Cities share no connection and no lock.
type city struct {
	id       string
	number   int
	timing   *timing
	identity *configs.Identity
	log      *slog.Logger
	gate     *serve.Gate
	outage   outage
	tally    *serve.Tally
	batchers *batchers

	members   atomic.Pointer[[]*node]
	preferred atomic.Pointer[node] // to try first: the leader, if it is known

	regrouping             sync.Mutex
	configured, discovered []string
	heardOfStranger        chan struct{}
	stopScouts             context.CancelFunc
}

func (r *Router) newCity(config *configs.City) *city {
	c := &city{
		id: config.ID, number: config.Number, timing: r.timing, identity: r.toCells, log: r.log.With("city", config.ID),
		gate: serve.NewGate(), tally: r.metrics.tallyOf(config.ID), batchers: newBatchers(), heardOfStranger: make(chan struct{}, 1),
	}
	c.members.Store(new([]*node))
	return c
}

// outcome is how an attempt ended. That of several attempts is the greatest of theirs.
type outcome int

const (
	notApplied outcome = iota
	maybeApplied
	answered
)

// search is the terms on which a request is retried.
type search struct {
	retryFor       time.Duration
	attemptTimeout time.Duration
	hurried        bool        // gets one round only, once an outage has outlasted an election
	skipOnce       *node       // is left out of the first round
	wanted         func() bool // if set, is asked before each step whether to go on
}

// try calls attempt on one node after another until one answers or the time is up.
func (c *city) try(s search, attempt func(n *node, timeout time.Duration) outcome) outcome {
	tried := append(make([]*node, 0, 8), s.skipOnce)
	result, left := notApplied, s.retryFor
	deadline := c.timing.now().Add(left)
	for s.wanted == nil || s.wanted() {
		if n := c.next(tried); n == nil {
			if c.outage.noteFailure(c.timing.now(), c.timing.retryFor); s.hurried && c.outage.hasLasted(c.timing.retryFor) {
				break
			}
			tried = tried[:0]
			c.timing.sleep(roundPause)
		} else if tried, result = append(tried, n), max(result, attempt(n, min(s.attemptTimeout, left))); result == answered {
			break
		}
		// An attempt with no time to finish would only put a write's outcome in doubt.
		if left = deadline.Sub(c.timing.now()); left < roundPause {
			break
		}
	}
	return result
}

// next picks a node that this round has not tried, or nil at the round's end.
func (c *city) next(tried []*node) *node {
	nodes := c.nodes()
	first := max(slices.Index(nodes, c.preferred.Load()), 0)
	for step := range nodes {
		if n := nodes[(first+step)%len(nodes)]; !slices.Contains(tried, n) && n.usable(c.timing.attemptTimeout) {
			return n
		}
	}
	return nil
}

// judge says what a node's reply, or the error in its place, means for the request, and
// notes what it shows of the cell.
func (c *city) judge(n *node, reply *fasthttp.Response, err error) outcome {
	if errors.Is(err, fasthttp.ErrNoFreeConns) {
		return notApplied
	}
	if err != nil {
		n.markDown(err)
		if errors.Is(err, errNoConnection) {
			return notApplied
		}
		return maybeApplied
	}
	var problem api.Problem
	// Asking again for what was shed would only add to the load.
	served := reply.StatusCode() != fasthttp.StatusServiceUnavailable || json.Unmarshal(reply.Body(), &problem) == nil && problem.Overloaded
	leaderURL := reply.Header.Peek(api.HeaderLeader)
	c.followLeader(n, leaderURL, served)
	switch {
	case served && len(leaderURL) > 0:
		c.outage.end()
		return answered
	case served:
		return answered
	case problem.Code == refusal.Unavailable:
		return notApplied
	default:
		return maybeApplied
	}
}

// followLeader moves the preference to the leader that a reply names, if that is one of
// the city's nodes. Without one, it stays with a node that serves and knows of a leader:
// a node that knows of none may be cut off, and its peers fresher.
func (c *city) followLeader(from *node, leaderURL []byte, served bool) {
	nodes := c.nodes()
	best := nodeAt(nodes, string(leaderURL))
	if best == nil && len(leaderURL) > 0 {
		select {
		case c.heardOfStranger <- struct{}{}:
		default:
		}
	}
	if best == nil {
		if best = from; !served || len(leaderURL) == 0 {
			best = nodes[(slices.Index(nodes, from)+1)%len(nodes)]
		}
	}
	if c.preferred.Load() != best { // a store on every reply would contend
		c.preferred.Store(best)
	}
}
