package state

import (
	"cmp"
	"strings"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// A scheduled order has its place in a slot through its live children, which kitchens indexes. It may be delivered before
// its slot is over, so an ended child that has used the place leaves a record.

const (
	// longestSlotSeconds is a day on which the clocks go back, with an hour to spare.
	longestSlotSeconds = 26 * 3600
	// usedSlotsPerSweep is more than one, so that a restaurant's old records go faster than new ones come.
	usedSlotsPerSweep = 4
)

func usedSlotsOf(restaurantID string) string { return restaurantID + "\x00" }

// FreeInSlot returns how many more orders a restaurant takes for delivery from start until end, if it has a limit.
func (v *View) FreeInSlot(restaurant *catalog.Restaurant, start, end logtime.Time) (free int64, limited bool) {
	places := cmp.Or(restaurant.Profile.SlotCapacity, restaurant.Profile.MaxActiveOrders)
	if places == 0 {
		return 0, false
	}
	free = places
	v.bookings.Ascend(booking{restaurantID: restaurant.ID, deliverAt: start}, func(b booking) bool {
		if b.restaurantID != restaurant.ID || b.deliverAt >= end {
			return false
		}
		free--
		return free > 0
	})
	prefix := usedSlotsOf(restaurant.ID)
	for key := range v.store.Scan(store.UsedSlots, prefix+numberKey(start)) {
		if free == 0 || key >= prefix+numberKey(end) {
			break
		}
		rest := key[len(prefix):]
		used := booking{restaurant.ID, logtime.Time(numberAt(rest)), order.ID(numberAt(rest[numberKeyBytes:]))}
		// An order with another child that is still live has been counted.
		if _, isLive := v.bookings.Get(used); !isLive {
			free--
		}
	}
	return free, true
}

// recordUsedSlots keeps the places of the children that a change has ended.
func (t *Txn) recordUsedSlots(change *order.Change) {
	o := change.Order
	if o.Quote.DeliverAt == 0 || change.Before == nil || t.Version() == Version1 {
		return
	}
	for id, child := range o.All {
		if change.Before.Child(id.Seq).State.Live() && child.UsedItsSlot() {
			prefix := usedSlotsOf(o.Part(id.Seq).RestaurantID)
			t.sweepUsedSlots(prefix)
			t.store.Put(store.UsedSlots, prefix+numberKey(o.Quote.DeliverAt)+numberKey(o.ID()), new(indexEntry))
		}
	}
}

func (t *Txn) sweepUsedSlots(prefix string) {
	var over []string
	for key := range t.store.Scan(store.UsedSlots, prefix) {
		rest, isTheirs := strings.CutPrefix(key, prefix)
		if !isTheirs || len(over) == usedSlotsPerSweep || logtime.Time(numberAt(rest)).Plus(longestSlotSeconds) > t.Now() {
			break
		}
		over = append(over, key)
	}
	for _, key := range over {
		t.store.Delete(store.UsedSlots, key)
	}
}

// WaitingAt lists the orders that wait for their scheduled start with a live child at a restaurant, by their time of delivery.
func (k *kitchens) WaitingAt(restaurantID string) (ids []order.ID) {
	k.bookings.Ascend(booking{restaurantID: restaurantID}, func(b booking) bool {
		if b.restaurantID == restaurantID && k.live[b.order].WaitsToStart() {
			ids = append(ids, b.order)
		}
		return b.restaurantID == restaurantID
	})
	return ids
}
