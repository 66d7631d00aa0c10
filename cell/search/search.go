// Package search finds dishes and shops by name, among the shops that deliver to a point.
//
// Each node has its own index in memory, outside the state machine. The index holds only what a name or a version of
// a menu fixes. Who delivers, who is open and what is sold out are read from the state at each search.
//
// Start with [Index.Search]. term.go says when a word matches, contents.go has the inverted index, and update.go
// keeps that up to date.
package search

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"tiffin/cell/browse"
	"tiffin/cell/marketplace"
	"tiffin/cell/replica"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const (
	// Searches that wait take up places among the node's other reads, so they may have only a part of those.
	maxWaiting = 256
	maxWait    = time.Second
)

var errNotBuilt = refusal.New(refusal.Unavailable, "this node is still reading the menus for its search")

// Index searches one node's state, which may lag.
type Index struct {
	replica *replica.Replica
	market  *marketplace.Marketplace
	now     func() logtime.Time

	turns   *semaphore.Weighted // leaves half of the processors to the rest of the node
	waiting atomic.Int64

	updating sync.Mutex   // held by whoever changes contents, who may then read it without mu
	mu       sync.RWMutex // never held together with the state's lock
	contents *contents
	builtAt  atomic.Pointer[position] // what the last whole update saw; nil before the first
}

// New returns an empty index. [Index.KeepUpToDate] fills it.
func New(local *replica.Replica, market *marketplace.Marketplace, now func() logtime.Time) *Index {
	return &Index{
		replica:  local,
		market:   market,
		now:      now,
		turns:    semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2))),
		contents: newContents(),
	}
}

// Query asks for one page of results.
type Query struct {
	Text          string
	To            catalog.Location
	When          marketplace.Moment
	Diets, Avoid  []string // of catalog.Diets and catalog.Allergens
	OnlyOrderable bool
	From          Rank // the page starts here
	Limit         int
}

// Search returns a page of shops: open ones first, then the closest matches, and then the quickest.
func (x *Index) Search(ctx context.Context, query Query) (Page, error) {
	if err := x.awaitTurn(ctx); err != nil {
		return Page{}, err
	}
	defer x.turns.Release(1)

	delivering := x.market.Browse(query.To, query.When)
	page, outdated := x.find(query, delivering)
	switch {
	case len(outdated) == 0:
	case len(outdated) <= shopsPerBatch:
		// Without this, a shop would drop out of searches for a moment each time that it changed its menu.
		x.indexShops(outdated)
		page, _ = x.find(query, delivering)
	case !x.isBuilt():
		return Page{}, errNotBuilt
	}
	return page, nil
}

func (x *Index) awaitTurn(ctx context.Context) error {
	waiting := x.waiting.Add(1)
	defer x.waiting.Add(-1)
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if waiting > maxWaiting || x.turns.Acquire(ctx, 1) != nil {
		return refusal.Overload("too many searches are waiting")
	}
	return nil
}

// find searches a list of shops, which is in the order of their ranks. It also returns those that the index is behind on.
func (x *Index) find(query Query, delivering []browse.Match) (page Page, outdated []string) {
	terms := parseTerms(query.Text)
	wanted := filter{labels: labelsFor(query.Diets, query.Avoid), at: max(query.When.At, x.now())}
	best := shortlist{from: query.From, limit: query.Limit}

	x.mu.RLock()
	defer x.mu.RUnlock()
	found := x.contents.find(terms)
	defer found.release()
	for i := range delivering {
		match := &delivering[i]
		restaurant := match.Restaurant
		indexed := x.contents.shops[restaurant.ID]
		if indexed == nil || !indexed.isOf(restaurant) {
			outdated = append(outdated, restaurant.ID)
		}
		// An earlier menu may have old prices, and items that have since been withdrawn.
		if indexed == nil || indexed.menuVersion < restaurant.MenuVersion || query.OnlyOrderable && !match.Orderable() {
			continue
		}
		if closeness, matches := indexed.closest(found, restaurant, wanted); matches {
			best.add(candidate{match: match, shop: indexed, closeness: closeness})
		}
	}
	return best.page(found, wanted), outdated
}
