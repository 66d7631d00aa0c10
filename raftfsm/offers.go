package raftfsm

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Offer is a job that waits for one courier's answer. Offers go through the log, which
// is what keeps a courier from holding two across an election.
type Offer struct {
	ID            uint64          `msg:"1"`
	ExpiresAt     logtime.Time    `msg:"2"`
	Children      []order.ChildID `msg:"3"`
	Pay           int64           `msg:"4"`
	TravelSeconds int64           `msg:"5"` // to the restaurant
}

// Proposal is the planner's wish to offer children of one restaurant to a courier.
type Proposal struct {
	CourierID     string          `msg:"1"`
	Children      []order.ChildID `msg:"2"`
	TravelSeconds int64           `msg:"3"`
}

// MakeOffers makes those of the planner's proposals that still hold.
type MakeOffers struct {
	Proposals []Proposal `msg:"1"`
}

func (*MakeOffers) check() error { return nil }

func (c *MakeOffers) apply(t *txn) error {
	lastOffer := t.meta.LastOffer
	for _, proposal := range c.Proposals {
		courier := t.editCourier(proposal.CourierID)
		if courier == nil || !courier.free() || !t.allNeedCourier(proposal.Children) {
			continue
		}
		lastOffer++
		offer := &Offer{ID: lastOffer, Children: proposal.Children, TravelSeconds: proposal.TravelSeconds}
		for _, id := range offer.Children {
			change := t.edit(id.Order)
			change.Offer(id.Seq, courier.ID)
			placedUnder, part := t.RulesOf(change.Order), change.Order.Part(id.Seq)
			offer.Pay += placedUnder.PayFor(part.Meters, part.SurgePercent) + part.Sums.Tip
			offer.ExpiresAt = max(offer.ExpiresAt, t.now.Plus(placedUnder.OfferSeconds))
		}
		courier.Offer = offer
		t.recordOffer(courier, order.EventOffered)
	}
	t.later(func() { t.meta.LastOffer = lastOffer })
	return nil
}

func (t *txn) allNeedCourier(children []order.ChildID) bool {
	for i, id := range children {
		_, waiting := t.waiting.Get(id)
		if !waiting || slices.Contains(children[:i], id) || !t.edit(id.Order).Order.Child(id.Seq).NeedsCourier() {
			return false
		}
	}
	return len(children) > 0
}

func (t *txn) recordOffer(courier *Courier, kind order.EventKind) {
	event := order.Event{Subject: courier.Offer.Children[0], Kind: kind, At: t.now, CourierID: courier.ID, OfferID: courier.Offer.ID}
	if kind == order.EventOfferDeclined {
		event.Actor = t.Actor
	}
	t.offerEvents = append(t.offerEvents, event)
}

// closeOffer ends a courier's offer without an assignment, and puts its children back in the queue.
func (t *txn) closeOffer(courier *Courier, why order.EventKind) {
	for _, id := range courier.Offer.Children {
		t.edit(id.Order).Withdraw(id.Seq, why != order.EventOfferWithdrawn)
	}
	t.recordOffer(courier, why)
	courier.Offer = nil
}

// AnswerOffer is a courier's yes or no.
type AnswerOffer struct {
	OfferID uint64 `msg:"1"`
	Accept  bool   `msg:"2"`
}

func (*AnswerOffer) check() error { return nil }

func (c *AnswerOffer) apply(t *txn) error {
	courier := t.editCourier(t.Actor.ID)
	switch {
	case courier == nil:
		return NoCourier(t.Actor.ID)
	case c.OfferID == 0 || c.OfferID > t.meta.LastOffer:
		return refusal.New(refusal.NotFound, "offerId: there is no such offer")
	case courier.Offer == nil || courier.Offer.ID != c.OfferID || t.now >= courier.Offer.ExpiresAt:
		return refusal.New(refusal.OfferExpired, "offerId: offer %d is not open to %s any more", c.OfferID, courier.ID)
	}
	if c.Accept {
		for _, id := range courier.Offer.Children {
			t.edit(id.Order).Assign(id.Seq, t.Actor, t.now.Plus(courier.Offer.TravelSeconds))
		}
		courier.Jobs, courier.Offer = append(courier.Jobs, courier.Offer.Children...), nil
	} else {
		t.closeOffer(courier, order.EventOfferDeclined)
	}
	t.outcome.Jobs = courier.Jobs
	return nil
}

// Arrive notes that a courier's position has reached the restaurant of some of their jobs.
type Arrive struct {
	CourierID string          `msg:"1"`
	Children  []order.ChildID `msg:"2"`
}

func (*Arrive) check() error { return nil }

func (c *Arrive) apply(t *txn) error {
	if courier := t.Courier(c.CourierID); courier != nil {
		for _, id := range courier.Jobs {
			if slices.Contains(c.Children, id) {
				t.edit(id.Order).Arrive(id.Seq, courier.ID)
			}
		}
	}
	return nil
}
