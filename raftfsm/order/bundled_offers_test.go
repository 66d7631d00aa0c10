package order

import "testing"

func TestAChildKeepsOnlyItsLatestBundledOffers(t *testing.T) {
	change := &Change{Order: &Order{Children: make([]Child, 1)}}
	const last = 3 * rememberedBundledOffers
	for id := uint64(1); id <= last; id++ {
		change.NoteBundledOffer(1, &Event{Kind: EventOffered, OfferID: id})
	}
	stored := change.Order.Child(1).BundledOffers
	change.NoteBundledOffer(1, &Event{Kind: EventOfferDeclined, OfferID: last})

	kept := change.Order.Child(1).BundledOffers
	if len(kept) != rememberedBundledOffers || kept[len(kept)-1] != (OfferRecord{ID: last, ClosedBy: EventOfferDeclined}) {
		t.Errorf("it keeps %v", kept)
	}
	if stored[len(stored)-1].ClosedBy != 0 {
		t.Error("the stored order, which readers may hold, was changed")
	}
}
