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
	ID        uint64          `msg:"1"`
	ExpiresAt logtime.Time    `msg:"2"`
	Children  []order.ChildID `msg:"3"` // those that it adds to the courier's jobs
	Pay       int64           `msg:"4"`
	Trip      Proposal        `msg:"5"`
}

func (t *txn) makeOffer(id uint64, trip *Proposal) {
	courier, offer := t.editCourier(trip.CourierID), &Offer{ID: id, Trip: *trip}
	offer.Trip.Choice.At = t.now
	for _, drop := range trip.Drops {
		if slices.Contains(courier.Jobs, drop.Child) {
			continue
		}
		change, seq := t.edit(drop.Child.Order), drop.Child.Seq
		change.Offer(seq, courier.ID)
		placedUnder, part := t.RulesOf(change.Order), change.Order.Part(seq)
		offer.Children = append(offer.Children, drop.Child)
		offer.Pay += placedUnder.PayFor(part.Meters, part.SurgePercent) + part.Sums.Tip
		offer.ExpiresAt = max(offer.ExpiresAt, t.now.Plus(placedUnder.OfferSeconds))
	}
	courier.Offer = offer
	t.recordOffer(courier, order.EventOffered)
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
		t.acceptOffer(courier)
	} else {
		t.closeOffer(courier, order.EventOfferDeclined)
	}
	t.outcome.Jobs = courier.Jobs
	return nil
}

func (t *txn) acceptOffer(courier *Courier) {
	trip, jobs := &courier.Offer.Trip, courier.Trip()
	for _, drop := range trip.Drops {
		change, seq := t.edit(drop.Child.Order), drop.Child.Seq
		if change.Replan(seq, 0, drop.Ride); !slices.Contains(courier.Jobs, drop.Child) {
			change.Assign(seq, courier.ID, t.Actor, t.now.Plus(trip.TravelSeconds), trip.Choice)
		}
	}
	courier.Offer = nil
	courier.takeOn(jobs)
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
