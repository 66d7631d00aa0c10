package router

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// scoutInterval is also how long a node may hold requests without any reply before its peers are asked about it.
const scoutInterval = 100 * time.Millisecond

var errDeposed = errors.New("it is silent, and its peers follow another leader")

// scout frees the requests that wait on a frozen or cut-off leader as soon as the cell has
// another. They would otherwise each wait out their attempt.
func (c *city) scout(ctx context.Context) {
	ticks := time.NewTicker(scoutInterval)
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
			if waiting && n.wasWaiting && ended == n.endedBefore && c.hasMovedOnFrom(n) {
				n.markDown(errDeposed)
				n.hangUp()
			}
			n.endedBefore, n.wasWaiting = ended, waiting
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
		if peer.ask(&reply, c.timing.probeTimeout) != nil {
			continue
		}
		if leader := reply.Header.Peek(api.HeaderLeader); len(leader) > 0 && !strings.EqualFold(string(leader), silent.url) {
			c.followLeader(peer, leader, true)
			return silent.ask(new(fasthttp.Response), c.timing.probeTimeout) != nil
		}
	}
	return false
}
