package router

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// frozenCheckInterval is how often nodes are checked. A node that holds requests for this long
// without any reply has its peers asked about it.
const frozenCheckInterval = 100 * time.Millisecond

var errDeposed = errors.New("it is silent, and its peers follow another leader")

// watchForFrozenNodes frees the requests that wait on a frozen or cut-off leader as soon as the cell has
// elected another. Each would otherwise wait until its attempt timed out.
func (c *city) watchForFrozenNodes(ctx context.Context) {
	ticks := time.NewTicker(frozenCheckInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
		for _, n := range c.nodes() {
			ended := n.ended.Load()
			waiting := n.begun.Load() > ended
			stalled := waiting && n.wasWaiting && ended == n.endedBefore
			if stalled && c.hasMovedOnFrom(n) {
				n.markDown(errDeposed)
				n.hangUp()
			}
			n.endedBefore = ended
			n.wasWaiting = waiting
		}
	}
}

// hasMovedOnFrom tells whether a node answers no probe, while a peer of it names another leader.
func (c *city) hasMovedOnFrom(silent *node) bool {
	for _, peer := range c.nodes() {
		if peer == silent || peer.down.Load() {
			continue
		}
		var reply fasthttp.Response
		if peer.getLivez(&reply, c.timing.probeTimeout) != nil {
			continue
		}
		if leader := reply.Header.Peek(api.HeaderLeader); len(leader) > 0 && !strings.EqualFold(string(leader), silent.url) {
			c.followLeader(peer, leader, true)
			return silent.getLivez(new(fasthttp.Response), c.timing.probeTimeout) != nil
		}
	}
	return false
}
