package router

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// city is a boundary and the cell that serves it. Cities share no connection and no lock.
type city struct {
	id       string
	number   int
	boundary *geoindex.Zone
	nodes    []*node
	timing   *timing
	gate     *serve.Gate
	outage   outage

	preferred atomic.Int32 // the index of the node to try first: the leader, if it is known
}

func newCity(cell configs.Cell, boundary *geoindex.Zone, timing *timing, log *slog.Logger) *city {
	c := &city{id: cell.City.ID, number: cell.City.Number, boundary: boundary, timing: timing, gate: serve.NewGate()}
	for _, url := range cell.Nodes {
		c.nodes = append(c.nodes, newNode(url, log.With("city", c.id)))
	}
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
	tried := make([]bool, len(c.nodes))
	if i := slices.Index(c.nodes, s.skipOnce); i >= 0 {
		tried[i] = true
	}
	result, left := notApplied, s.retryFor
	deadline := c.timing.now().Add(left)
	for s.wanted == nil || s.wanted() {
		if n := c.next(tried); n == nil {
			if c.outage.noteFailure(c.timing.now(), c.timing.retryFor); s.hurried && c.outage.hasLasted(c.timing.retryFor) {
				break
			}
			clear(tried)
			c.timing.sleep(roundPause)
		} else if result = max(result, attempt(n, min(s.attemptTimeout, left))); result == answered {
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
func (c *city) next(tried []bool) *node {
	first := int(c.preferred.Load())
	for step := range c.nodes {
		i := (first + step) % len(c.nodes)
		if !tried[i] && c.nodes[i].usable(c.timing.attemptTimeout) {
			tried[i] = true
			return c.nodes[i]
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
	best := slices.IndexFunc(c.nodes, func(n *node) bool { return strings.EqualFold(n.url, string(leaderURL)) })
	if best < 0 {
		if best = slices.Index(c.nodes, from); !served || len(leaderURL) == 0 {
			best = (best + 1) % len(c.nodes)
		}
	}
	if c.preferred.Load() != int32(best) { // a store on every reply would contend
		c.preferred.Store(int32(best))
	}
}
