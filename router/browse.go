package router

import (
	"bytes"
	"encoding/gob"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/router/board"
)

// No two customers stand at the same point, so a cache of replies does little for browsing. Once a city is browsed
// often, the router keeps its whole board instead, and makes first pages by itself.
const (
	busyBrowses = 20 // within a board's life
	// A board is fetched again well before it is too old, so that nobody waits for one.
	boardLife, boardRenewal = 2 * api.BrowseLife, api.BrowseLife
	// A city whose board could not be had, or did not fit, is browsed at its nodes for a while.
	boardRetry = 10 * time.Second
)

// boards holds the boards of the cities that are busy, within a number of bytes.
type boards struct {
	timing *timing
	room   atomic.Int64
	byCity sync.Map // of *boardKeeper
}

type boardKeeper struct {
	current  atomic.Pointer[keptBoard]
	fetching atomic.Bool

	mu       sync.Mutex
	misses   int
	missedAt time.Time // the first of them
}

type keptBoard struct {
	*board.Board
	askedAt time.Time
}

// answer tells whether it has. Any other request is left to a node, and so is every mistake.
func (b *boards) answer(ctx *fasthttp.RequestCtx, c *city, at geoindex.Point) bool {
	query, plain := ctx.QueryArgs(), 2
	limit, err := serve.Limit(ctx, api.UsualListings, api.MostListings)
	if query.Has("limit") {
		plain++
	}
	orderable := string(query.Peek("orderable")) == "true"
	if orderable {
		plain++
	}
	if err != nil || query.Len() != plain || limit > api.UsualListings {
		return false
	}
	found, known := b.byCity.Load(c)
	if !known {
		found, _ = b.byCity.LoadOrStore(c, new(boardKeeper))
	}
	keeper, now := found.(*boardKeeper), b.timing.now()
	kept := keeper.current.Load()
	fresh := kept != nil && now.Sub(kept.askedAt) < boardLife
	if (fresh && now.Sub(kept.askedAt) >= boardRenewal || !fresh && keeper.isBusy(now)) && keeper.fetching.CompareAndSwap(false, true) {
		go b.fetch(c, keeper)
	}
	if !fresh {
		return false
	}
	serve.ReplyWith(ctx, fasthttp.StatusOK, func(text []byte) []byte { return kept.AppendPage(text, at, limit, orderable) })
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, api.BrowseCaching)
	return true
}

func (k *boardKeeper) isBusy(now time.Time) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if now.Sub(k.missedAt) >= boardLife {
		k.misses, k.missedAt = 0, now
	}
	k.misses++
	return k.misses > busyBrowses
}

func (b *boards) fetch(c *city, keeper *boardKeeper) {
	next, earlier := &keptBoard{askedAt: b.timing.now()}, new(board.Board)
	if kept := keeper.current.Load(); kept != nil {
		earlier = kept.Board
	}
	var sent api.Board
	err := gob.NewDecoder(bytes.NewReader(c.askOnce(fasthttp.MethodGet, api.BoardPath+"?zones="+earlier.ZonesDigest, nil))).Decode(&sent)
	if err == nil {
		next.Board, err = board.New(&sent, earlier)
	}
	if err != nil || !b.replace(keeper, next) {
		time.AfterFunc(boardRetry, func() { keeper.fetching.Store(false) })
		return
	}
	keeper.fetching.Store(false)
	time.AfterFunc(2*boardLife, func() {
		if keeper.current.CompareAndSwap(next, nil) {
			b.room.Add(next.Bytes)
		}
	})
}

func (b *boards) replace(keeper *boardKeeper, next *keptBoard) (fits bool) {
	if earlier := keeper.current.Load(); b.room.Add(-next.Bytes) < 0 && (earlier == nil || b.room.Load()+earlier.Bytes < 0) {
		b.room.Add(next.Bytes)
		return false
	}
	if earlier := keeper.current.Swap(next); earlier != nil {
		b.room.Add(earlier.Bytes)
	}
	return true
}
