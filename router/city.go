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

// city is the router's view of one city's cell. Cities share no connection and no lock.
type city struct {
	id        string
	number    int
	timing    *timing
	identity  *configs.Identity
	log       *slog.Logger
	admission *serve.Admission
	outage    outage
	replies   *serve.ReplyCounter
	batchers  *batchers

	members   atomic.Pointer[[]*node]
	preferred atomic.Pointer[node] // to try first: the leader, if it is known

	membersMu     sync.Mutex
	configured    []string      // the URLs in the router's file
	discovered    []string      // the URLs of the voters that the nodes report
	unknownLeader chan struct{} // signals that a reply named a leader that is not among members
	stopWatchers  context.CancelFunc
}

func (r *Router) newCity(config *configs.City) *city {
	c := &city{
		id:            config.ID,
		number:        config.Number,
		timing:        r.timing,
		identity:      r.toCells,
		log:           r.log.With("city", config.ID),
		admission:     serve.NewAdmission(),
		replies:       r.metrics.counterFor(config.ID),
		batchers:      newBatchers(),
		unknownLeader: make(chan struct{}, 1),
	}
	c.members.Store(new([]*node))
	return c
}

// outcome is how an attempt ended. The outcome of several attempts is the greatest of their outcomes.
type outcome int

const (
	notApplied outcome = iota
	maybeApplied
	answered
)

// retryPolicy says how a request is retried. A round is one attempt at each usable node.
type retryPolicy struct {
	retryFor       time.Duration
	attemptTimeout time.Duration
	failFast       bool        // gives up after one round if an outage has already lasted longer than an election
	skipOnce       *node       // is left out of the first round
	stillWanted    func() bool // if set, is asked before each step whether to go on
}

// try calls attempt on one node after another until one answers or the time is up.
func (c *city) try(policy retryPolicy, attempt func(n *node, timeout time.Duration) outcome) outcome {
	tried := append(make([]*node, 0, 8), policy.skipOnce)
	result := notApplied
	left := policy.retryFor
	deadline := c.timing.now().Add(left)
	for policy.stillWanted == nil || policy.stillWanted() {
		if n := c.next(tried); n != nil {
			tried = append(tried, n)
			result = max(result, attempt(n, min(policy.attemptTimeout, left)))
			if result == answered {
				break
			}
		} else {
			c.outage.noteFailure(c.timing.now(), c.timing.retryFor)
			if policy.failFast && c.outage.hasLasted(c.timing.retryFor) {
				break
			}
			tried = tried[:0]
			c.timing.sleep(roundPause)
		}
		// An attempt with no time to finish would only make a write's outcome unknown.
		left = deadline.Sub(c.timing.now())
		if left < roundPause {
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
		n := nodes[(first+step)%len(nodes)]
		if !slices.Contains(tried, n) && n.usable(c.timing.attemptTimeout) {
			return n
		}
	}
	return nil
}

// recordAttempt works out an attempt's outcome from the node's reply or from the error. It also records
// what the attempt showed about the cell: a node that is down, who leads, or the end of an outage.
func (c *city) recordAttempt(n *node, reply *fasthttp.Response, err error) outcome {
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
	served := true
	if reply.StatusCode() == fasthttp.StatusServiceUnavailable {
		// A refusal for overload is final, because a retry would only add to the load.
		err := json.Unmarshal(reply.Body(), &problem)
		served = err == nil && problem.Overloaded
	}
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

// followLeader prefers the leader that a reply names, if that is one of the city's nodes. Otherwise it
// stays with the node that replied only if that served the request and knows of a leader. A node that
// knows of none may be cut off, and its peers may have fresher state.
func (c *city) followLeader(from *node, leaderURL []byte, served bool) {
	nodes := c.nodes()
	best := nodeAt(nodes, string(leaderURL))
	if best == nil && len(leaderURL) > 0 {
		select {
		case c.unknownLeader <- struct{}{}:
		default:
		}
	}
	if best == nil {
		best = from
		if !served || len(leaderURL) == 0 {
			best = nodes[(slices.Index(nodes, from)+1)%len(nodes)]
		}
	}
	if c.preferred.Load() != best { // storing on every reply would make the cores contend
		c.preferred.Store(best)
	}
}
