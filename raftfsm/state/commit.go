package state

import (
	"slices"

	"tiffin/raftfsm/order"
)

// Commit makes every staged write. The order of the writes enters the digest, so it must not change.
func (t *Txn) Commit() {
	for _, write := range t.writes {
		write()
	}
	for _, change := range t.stagedOrders.inOrder {
		t.NoteWorkingOn(change.Order.ID())
		t.putChange(change)
	}
	for i := range t.offerEvents {
		t.putOfferEvent(&t.offerEvents[i])
	}
	for _, courier := range t.stagedCouriers.inOrder {
		t.couriers.put(courier)
	}
}

// putChange stores an order with everything that its change brought about.
func (t *Txn) putChange(change *order.Change) {
	o := change.Order
	o.Events = slices.Grow(o.Events, len(change.Events))
	for i := range change.Events {
		position := t.feed.add(&change.Events[i], o)
		o.Events = append(o.Events, position)
	}
	for i := range change.Notifications {
		position := t.feed.add(&change.Notifications[i], o)
		o.Notified = append(o.Notified, position)
	}
	for _, entry := range change.Entries {
		number := t.accounts.post(entry, o)
		o.Entries = append(o.Entries, number)
	}
	if change.SavedCard != nil {
		t.wallets.save(change.SavedBy, change.SavedCard)
	}
	t.lists.update(change)
	t.coupons.returnIfUnused(change)
	t.recordUsedSlots(change)
	t.restaurants.countTimeouts(change, &t.ruleVersions)
	t.restaurants.learnFrom(change)
	t.customers.updateBalancesDue(change)
	t.orders.put(o, change.Before)
}

// putOfferEvent adds an offer's event to the feed, and lists it with its order. That order has
// already been put, but it may still be changed in place because nobody has read or encoded it yet.
func (t *Txn) putOfferEvent(event *order.Event) {
	id := event.Subject.Order
	position := t.feed.add(event, nil)
	if change := t.StagedOrder(id); change != nil {
		change.Order.Offers = append(slices.Clip(change.Order.Offers), position)
	} else if record := t.orders.setAside[id]; record != nil {
		offers := append(slices.Clip(record.Offers), position)
		t.orders.putSetAside(id, &setAsideRecord{At: record.At, Offers: offers})
	}
}
