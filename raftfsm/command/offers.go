package command

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// AnswerOffer is a courier's yes or no.
type AnswerOffer struct {
	OfferID uint64 `msg:"1"`
	Accept  bool   `msg:"2"`
}

var _ = register[AnswerOffer](13)

func (*AnswerOffer) check() error { return nil }

func (c *AnswerOffer) apply(t *txn) error {
	courier := t.EditCourier(t.Actor.ID)
	switch {
	case courier == nil:
		return state.NoCourier(t.Actor.ID)
	case c.OfferID == 0 || c.OfferID > t.LastOfferID():
		return refusal.New(refusal.NotFound, "offerId: there is no such offer")
	case courier.Offer == nil || courier.Offer.ID != c.OfferID || t.Now() >= courier.Offer.ExpiresAt:
		return refusal.New(refusal.OfferExpired, "offerId: offer %d is not open to %s any more", c.OfferID, courier.ID)
	case c.Accept && t.Version() > state.Version1 && slices.ContainsFunc(courier.Trip(), t.isOverdue):
		return refusal.New(refusal.OfferExpired, "offerId: time has run out for an order of offer %d", c.OfferID)
	}
	if c.Accept {
		t.acceptOffer(courier)
	} else {
		t.closeOffer(courier, order.EventOfferDeclined)
	}
	t.outcome.Jobs = courier.Jobs
	return nil
}

// isOverdue tells whether a child's deadline has come, even if no Tick has fired it. It stages the child's order.
func (t *txn) isOverdue(id order.ChildID) bool {
	change := t.EditOrder(id.Order)
	return change.IsOverdue(change.Order.Child(id.Seq))
}

func (t *txn) acceptOffer(courier *state.Courier) {
	trip := &courier.Offer.Trip
	jobs := courier.Trip()
	for _, drop := range trip.Drops {
		change := t.EditOrder(drop.Child.Order)
		change.Replan(drop.Child.Seq, 0, drop.Ride)
		if !slices.Contains(courier.Jobs, drop.Child) {
			change.Assign(drop.Child.Seq, courier.ID, t.Actor, t.Now().Plus(trip.TravelSeconds), trip.Choice)
		}
	}
	courier.Offer = nil
	setJobs(courier, jobs)
}

// makeOffer offers a courier the children of a trip that are not their jobs already.
func (t *txn) makeOffer(id uint64, trip *state.Proposal) {
	courier := t.EditCourier(trip.CourierID)
	offer := &state.Offer{ID: id, Trip: *trip, CaughtUp: t.InterruptionCount()}
	offer.Trip.Choice.At = t.Now()
	for _, drop := range trip.Drops {
		if slices.Contains(courier.Jobs, drop.Child) {
			continue
		}
		change := t.EditOrder(drop.Child.Order)
		change.Offer(drop.Child.Seq, courier.ID)
		placedUnder := t.RulesOf(change.Order)
		part := change.Order.Part(drop.Child.Seq)
		offer.Children = append(offer.Children, drop.Child)
		offer.Pay += placedUnder.PayFor(part.Meters, part.SurgePercent) + part.Sums.Tip
		offer.ExpiresAt = max(offer.ExpiresAt, t.Now().Plus(placedUnder.OfferSeconds))
	}
	courier.Offer = offer
	t.recordOffer(courier, order.EventOffered)
}

// closeOffer ends a courier's offer without an assignment, and puts its children back in the queue.
func (t *txn) closeOffer(courier *state.Courier, why order.EventKind) {
	passedOver := why != order.EventOfferWithdrawn
	for _, id := range courier.Offer.Children {
		if !t.SetAsideInLog(id.Order) {
			t.EditOrder(id.Order).Withdraw(id.Seq, passedOver)
		}
	}
	t.recordOffer(courier, why)
	courier.Offer = nil
}

// withdrawAnyOffer withdraws a courier's offer, if they have one.
func (t *txn) withdrawAnyOffer(courier *state.Courier) {
	if courier.Offer != nil {
		t.closeOffer(courier, order.EventOfferWithdrawn)
	}
}

// recordOffer stages an event about a courier's offer.
func (t *txn) recordOffer(courier *state.Courier, kind order.EventKind) {
	event := order.Event{
		Subject:   courier.Offer.Children[0],
		Kind:      kind,
		At:        t.Now(),
		CourierID: courier.ID,
		OfferID:   courier.Offer.ID,
	}
	if kind == order.EventOfferDeclined {
		event.Actor = t.Actor
	}
	t.AddOfferEvent(event)
	if t.Version() == state.Version1 {
		return
	}
	for _, id := range courier.Offer.Children[1:] {
		if !t.SetAsideInLog(id.Order) {
			t.EditOrder(id.Order).NoteBundledOffer(id.Seq, &event)
		}
	}
}

// dropOffer is the last resort for an offer on which closeOffer panics. It takes effect at once, without an event.
func (t *txn) dropOffer(courierID string) {
	courier := t.StoredCourier(courierID).Clone()
	if courier.Offer == nil {
		return
	}
	trip := courier.Trip()
	courier.Offer = nil
	t.PutCourierImmediately(courier)
	for _, id := range trip {
		t.applyPart(func(t *txn) {
			change := t.EditOrder(id.Order)
			if change != nil && change.Order.Child(id.Seq).OfferedTo == courierID {
				change.Withdraw(id.Seq, false)
			}
		})
	}
}
