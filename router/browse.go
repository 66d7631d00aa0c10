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

// No two customers stand at the same point, so a cache of replies does little for browsing. Once a city is
// browsed often, the router keeps its board, a snapshot of all its restaurants, and builds first pages from that.
const (
	// busyBrowses is how many requests within boardLife make a city's board worth fetching.
	busyBrowses = 20
	boardLife   = 2 * api.BrowseLife
	// A board is fetched again well before it is too old, so that nobody waits for one.
	boardRenewal = api.BrowseLife
	// If a board cannot be fetched or does not fit, the city's nodes answer for this long before the next try.
	boardRetry = 10 * time.Second
)

// boards holds the boards of the cities that are busy, within a number of bytes.
type boards struct {
	timing    *timing
	freeBytes atomic.Int64
	byCity    sync.Map // of *boardSlot
}

// boardSlot holds one city's board, and counts the requests that found none.
type boardSlot struct {
	current  atomic.Pointer[cachedBoard]
	fetching atomic.Bool

	mu       sync.Mutex
	misses   int
	missedAt time.Time // when the first of those misses happened
}

type cachedBoard struct {
	*board.Board
	askedAt time.Time
}

// answer replies to a request for a first page from the city's board, and reports whether it did.
// Every other request, and every invalid one, is left to a node.
func (b *boards) answer(ctx *fasthttp.RequestCtx, c *city, at geoindex.Point) bool {
	query := ctx.QueryArgs()
	knownParameters := 2 // the parameters lat and lng
	limit, err := serve.Limit(ctx, api.UsualListings, api.MostListings)
	if query.Has("limit") {
		knownParameters++
	}
	orderable := string(query.Peek("orderable")) == "true"
	if orderable {
		knownParameters++
	}
	if err != nil || query.Len() != knownParameters || limit > api.UsualListings {
		return false
	}
	found, known := b.byCity.Load(c)
	if !known {
		found, _ = b.byCity.LoadOrStore(c, new(boardSlot))
	}
	slot := found.(*boardSlot)
	now := b.timing.now()
	cached := slot.current.Load()
	fresh := cached != nil && now.Sub(cached.askedAt) < boardLife
	var wanted bool
	if fresh {
		wanted = now.Sub(cached.askedAt) >= boardRenewal
	} else {
		wanted = slot.countMiss(now) > busyBrowses
	}
	if wanted && slot.fetching.CompareAndSwap(false, true) {
		go b.fetch(c, slot)
	}
	if !fresh {
		return false
	}
	serve.ReplyWith(ctx, fasthttp.StatusOK, func(text []byte) []byte { return cached.AppendPage(text, at, limit, orderable) })
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, api.BrowseCaching)
	return true
}

// countMiss records a request that found no fresh board, and returns how many there have been lately.
func (s *boardSlot) countMiss(now time.Time) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.missedAt) >= boardLife {
		s.misses = 0
		s.missedAt = now
	}
	s.misses++
	return s.misses
}

// fetch renews a city's board, and arranges for it to be dropped unless it is renewed again.
func (b *boards) fetch(c *city, slot *boardSlot) {
	next := &cachedBoard{askedAt: b.timing.now()}
	earlier := new(board.Board)
	if cached := slot.current.Load(); cached != nil {
		earlier = cached.Board
	}
	var sent api.Board
	body := c.askOnce(fasthttp.MethodGet, api.BoardPath+"?zones="+earlier.ZonesDigest, nil)
	err := gob.NewDecoder(bytes.NewReader(body)).Decode(&sent)
	if err == nil {
		next.Board, err = board.New(&sent, earlier)
	}
	stored := err == nil && b.replace(slot, next)
	if !stored {
		time.AfterFunc(boardRetry, func() { slot.fetching.Store(false) })
		return
	}
	slot.fetching.Store(false)
	time.AfterFunc(2*boardLife, func() {
		if slot.current.CompareAndSwap(next, nil) {
			b.freeBytes.Add(next.Bytes)
		}
	})
}

// replace stores a city's next board if it fits in memory once the current one is gone.
func (b *boards) replace(slot *boardSlot, next *cachedBoard) (fits bool) {
	current := slot.current.Load()
	left := b.freeBytes.Add(-next.Bytes)
	if left < 0 && (current == nil || b.freeBytes.Load()+current.Bytes < 0) {
		b.freeBytes.Add(next.Bytes)
		return false
	}
	earlier := slot.current.Swap(next)
	if earlier != nil {
		b.freeBytes.Add(earlier.Bytes)
	}
	return true
}
