package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// An offer's events are in the feed, under the first of its children, and are archived with that child's order.
// Each further child of the offer therefore keeps a record of its own, so that support can see every offer of it.

// rememberedBundledOffers limits those records, for a child that couriers keep turning down.
const rememberedBundledOffers = 32

// OfferRecord is one offer of a child to a courier.
type OfferRecord struct {
	ID        uint64       `msg:"1"`
	CourierID string       `msg:"2"`
	At        logtime.Time `msg:"3"`
	// ClosedBy is how it ended without an assignment. It is 0 for an offer that is open or was accepted.
	ClosedBy EventKind    `msg:"4,omitempty"`
	ClosedAt logtime.Time `msg:"5,omitempty"`
}

// NoteBundledOffer records what an offer's event means for a child that is not the offer's first.
func (c *Change) NoteBundledOffer(seq int, event *Event) {
	child := c.Order.Child(seq)
	offers := WithOfferEvent(slices.Clone(child.BundledOffers), event)
	child.BundledOffers = offers[max(0, len(offers)-rememberedBundledOffers):]
}

// WithOfferEvent adds an offer to a child's records or closes the last one, in place.
func WithOfferEvent(offers []OfferRecord, event *Event) []OfferRecord {
	if event.Kind == EventOffered {
		return append(offers, OfferRecord{ID: event.OfferID, CourierID: event.CourierID, At: event.At})
	}
	// An offer that was made before the cell reached version 2 may have no record.
	if last := len(offers) - 1; last >= 0 && offers[last].ID == event.OfferID {
		offers[last].ClosedBy = event.Kind
		offers[last].ClosedAt = event.At
	}
	return offers
}
