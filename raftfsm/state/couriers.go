package state

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// CapacityUnder returns how many children the courier carries at a time.
func (c *Courier) CapacityUnder(cityRules *rules.Rules) int64 {
	return cmp.Or(c.Capacity, cityRules.MaxBundle)
}

// Trip returns the courier's jobs as they would be if they accepted their offer.
func (c *Courier) Trip() []order.ChildID {
	if c.Offer == nil {
		return c.Jobs
	}
	trip := make([]order.ChildID, len(c.Offer.Trip.Drops))
	for i, drop := range c.Offer.Trip.Drops {
		trip[i] = drop.Child
	}
	return trip
}

// IsFree tells whether the courier has neither an offer nor a job.
func (c *Courier) IsFree() bool { return c.Offer == nil && len(c.Jobs) == 0 }

// Clone returns a copy that may be changed.
func (c *Courier) Clone() *Courier {
	clone := *c
	if c.Offer != nil {
		clone.Offer = new(*c.Offer)
	}
	clone.Jobs = slices.Clone(c.Jobs)
	clone.Flags = slices.Clone(c.Flags)
	return &clone
}

// children returns the courier's jobs, and those that their offer would add.
func (c *Courier) children() []order.ChildID {
	if c.Offer == nil {
		return c.Jobs
	}
	return slices.Concat(c.Jobs, c.Offer.Children)
}

func (c *Courier) nextFreeEntry() Deadline { return Deadline{At: c.Next.At, CourierID: c.ID} }

func (c *Courier) offerDeadline() Deadline {
	return Deadline{caughtUp: c.Offer.CaughtUp, At: c.Offer.ExpiresAt, CourierID: c.ID}
}

// couriers holds the couriers, with their offers and jobs.
type couriers struct {
	*shared
	deadlines     *deadlines
	interruptions *interruptions

	byID       map[string]*Courier
	busy       map[string]bool         // those with an offer or a job
	byNextFree *btree.BTreeG[Deadline] // by when they are next expected to be free
	byOrder    *btree.BTreeG[orderCourier]
}

// orderCourier says that a courier has a job or an offer from an order.
// It lets them be found without the order's record, which may be broken.
type orderCourier struct {
	order     order.ID
	courierID string
}

func (c orderCourier) before(other orderCourier) bool {
	if c.order != other.order {
		return c.order < other.order
	}
	return c.courierID < other.courierID
}

func newCouriers(common *shared, due *deadlines, missed *interruptions) couriers {
	return couriers{
		shared:        common,
		deadlines:     due,
		interruptions: missed,
		byID:          map[string]*Courier{},
		busy:          map[string]bool{},
		byNextFree:    newTree(Deadline.before),
		byOrder:       newTree(orderCourier.before),
	}
}

func (c *couriers) load() {
	for _, value := range c.store.Scan(store.Couriers, "") {
		c.index(store.Decode[Courier](value))
	}
}

// Courier returns a courier, or nil. Their offer's expiry allows for every outage.
func (c *couriers) Courier(id string) *Courier {
	courier := c.byID[id]
	if courier != nil && courier.Offer != nil && courier.Offer.CaughtUp < c.interruptions.InterruptionCount() {
		courier = courier.Clone()
		c.interruptions.catchUpOffer(courier.Offer)
	}
	return courier
}

// StoredCourier returns a courier exactly as their record has them, or nil.
func (c *couriers) StoredCourier(id string) *Courier { return c.byID[id] }

// Couriers yields every courier as they are stored, in no particular order.
func (c *couriers) Couriers() iter.Seq[*Courier] { return maps.Values(c.byID) }

// BusyCouriers returns a copy of the set of couriers who have an offer or a job.
func (c *couriers) BusyCouriers() map[string]bool { return maps.Clone(c.busy) }

// CouriersDue yields the couriers who are expected to be free after one time, and by another.
func (c *couriers) CouriersDue(after, by logtime.Time) iter.Seq[*Courier] {
	return func(yield func(*Courier) bool) {
		c.byNextFree.Ascend(Deadline{At: after + 1}, func(next Deadline) bool {
			return next.At <= by && yield(c.byID[next.CourierID])
		})
	}
}

// CouriersOf returns the ids of the couriers who have a job or an offer from an order.
func (c *couriers) CouriersOf(id order.ID) (courierIDs []string) {
	c.byOrder.Ascend(orderCourier{order: id}, func(next orderCourier) bool {
		if next.order != id {
			return false
		}
		courierIDs = append(courierIDs, next.courierID)
		return true
	})
	return courierIDs
}

// LastOfferID returns the highest id that an offer has been given.
func (c *couriers) LastOfferID() uint64 { return c.meta.LastOffer }

func (c *couriers) put(courier *Courier) {
	c.store.Put(store.Couriers, courier.ID, courier)
	c.index(courier)
}

func (c *couriers) reload(id string) {
	c.unindex(id)
	delete(c.byID, id)
	delete(c.busy, id)
	if courier := store.Get[Courier](c.store, store.Couriers, id); courier != nil {
		c.index(courier)
	}
}

func (c *couriers) index(courier *Courier) {
	c.unindex(courier.ID)
	c.byID[courier.ID] = courier
	if courier.Next.At != 0 {
		c.byNextFree.Set(courier.nextFreeEntry())
	}
	if courier.Offer != nil {
		c.deadlines.add(courier.offerDeadline())
	}
	for _, child := range courier.children() {
		c.byOrder.Set(orderCourier{order: child.Order, courierID: courier.ID})
	}
	if courier.IsFree() {
		delete(c.busy, courier.ID)
		c.changes.Dispatch = true
	} else {
		c.busy[courier.ID] = true
	}
}

// unindex takes a courier out of the sorted indexes.
func (c *couriers) unindex(id string) {
	courier := c.byID[id]
	if courier == nil {
		return
	}
	c.byNextFree.Delete(courier.nextFreeEntry())
	if courier.Offer != nil {
		c.deadlines.remove(courier.offerDeadline())
	}
	for _, child := range courier.children() {
		c.byOrder.Delete(orderCourier{order: child.Order, courierID: id})
	}
}

// PutCourierImmediately replaces a courier at once. It is for cleaning up after a panic; commands use EditCourier.
func (t *Txn) PutCourierImmediately(courier *Courier) { t.couriers.put(courier) }

// SetLastOfferID records the highest id that an offer has been given.
func (t *Txn) SetLastOfferID(id uint64) {
	t.OnCommit(func() { t.meta.LastOffer = id })
}
