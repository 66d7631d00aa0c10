package state

import (
	"crypto/sha256"

	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// View reads a city as of some log entry. What is live is held in memory, with indexes that are
// rebuilt on loading. History is read from the store when it is asked for.
//
// Each embedded type is one subject, and gives the View its exported methods, all of which only read.
// The methods that are declared on View itself are those that need several subjects.
type View struct {
	shared

	ruleVersions
	restaurants
	kitchens
	couriers
	carts
	orders
	lists
	deadlines
	interruptions
	feed
	consumers
	accounts
	coupons
	wallets
	customers
	receipts
	digests
}

// view is View under a private name. Txn and State embed it, so that no other package can make one of them around a View.
type view = View

// shared is what the subjects have in common.
type shared struct {
	store   *store.Store
	meta    meta
	changes Changes // since the FSM last took them

	// checkpointIsHashOnly is what the last checkpoint asked for. It is not stored.
	checkpointIsHashOnly bool
}

// Changes says who should look at the state again.
type Changes struct {
	Topics    []Topic
	Outbox    []PaymentID  // these have a frozen provider call
	Consumers []ConsumerID // these have been added, changed or removed by hand
	Dispatch  bool         // a child needs a courier, or a courier has become free
	Restored  bool         // anything may have changed
}

// connect makes every subject empty, and gives it the others that it depends on.
func (v *View) connect(records *store.Store) {
	v.shared = shared{store: records, meta: meta{Format: Version1}}
	common := &v.shared
	live := map[order.ID]*order.Order{}

	v.ruleVersions = ruleVersions{shared: common}
	v.interruptions = interruptions{shared: common}
	v.deadlines = newDeadlines(&v.interruptions)
	v.restaurants = newRestaurants(common)
	v.kitchens = newKitchens(live, &v.ruleVersions, &v.interruptions)
	v.couriers = newCouriers(common, &v.deadlines, &v.interruptions)
	v.carts = newCarts(common)
	v.orders = newOrders(common, live, &v.kitchens, &v.deadlines, &v.interruptions)
	v.lists = lists{shared: common}
	v.feed = newFeed(common)
	v.consumers = consumers{shared: common, feed: &v.feed}
	v.accounts = accounts{shared: common}
	v.coupons = coupons{shared: common}
	v.wallets = wallets{shared: common}
	v.customers = newCustomers(common, &v.orders)
	v.receipts = receipts{shared: common}
	v.digests = digests{shared: common}
}

// Counts is the size of what is live.
type Counts struct {
	Quotes   int    // open quotes and groups
	Orders   int    // live orders
	Calls    int    // orders that have a provider call to make
	Waiting  int    // children that need a courier
	SetAside int    // orders that are set aside, live or ended
	Placed   uint64 // orders placed since the city was founded
}

// Counts returns the size of what is live.
func (v *View) Counts() Counts {
	return Counts{
		Quotes:   v.carts.expiries.Len(),
		Orders:   len(v.orders.live),
		Calls:    v.orders.outbox.Len(),
		Waiting:  v.orders.waiting.Len(),
		SetAside: len(v.orders.setAside) + v.orders.unindexable.Len(),
		Placed:   v.meta.Placements,
	}
}

// Hash digests every record. Replicas at the same index have the same hash, although
// their files differ. It reads all of history.
func (v *View) Hash() [sha256.Size]byte { return HashOf(v.store) }

// HashOf is View.Hash for a store that has not been loaded.
func HashOf(records *store.Store) [sha256.Size]byte {
	hash := sha256.New()
	for key, value := range records.Everything {
		encoded := msgp.AppendString(nil, key)
		hash.Write(msgp.AppendBytes(encoded, value.Bytes()))
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
