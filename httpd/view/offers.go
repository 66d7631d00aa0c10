package view

import (
	"cmp"
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

var answerOfEvent = map[order.EventKind]string{
	order.EventOfferDeclined:  api.OfferDeclined,
	order.EventOfferExpired:   api.OfferLapsed,
	order.EventOfferWithdrawn: api.OfferWithdrawn,
}

// pastOffers lists the offers of an order's children, oldest first.
func (v Viewer) pastOffers(o *order.Order, history []*order.Event) (shown []api.PastOffer) {
	inFeed := map[order.ChildID][]order.OfferRecord{}
	for _, position := range o.Offers {
		event := v.State.Event(position)
		inFeed[event.Subject] = order.WithOfferEvent(inFeed[event.Subject], event)
	}
	for id, child := range o.All {
		offers := slices.Concat(inFeed[id], child.BundledOffers)
		slices.SortFunc(offers, func(a, b order.OfferRecord) int { return cmp.Compare(a.ID, b.ID) })
		shown = append(shown, withAnswers(id, child, offers, acceptancesOf(id, history))...)
	}
	slices.SortStableFunc(shown, func(a, b api.PastOffer) int { return cmp.Compare(a.OfferedAt, b.OfferedAt) })
	return shown
}

// acceptancesOf leaves out the assignments that support made, which answer no offer.
func acceptancesOf(id order.ChildID, history []*order.Event) (acceptances []*order.Event) {
	for _, event := range history {
		if event.Subject == id && event.Kind == order.EventCourierAssigned && event.Actor.Role == order.Courier {
			acceptances = append(acceptances, event)
		}
	}
	return acceptances
}

// withAnswers says what became of each offer of one child. An offer that is accepted has no event of its own,
// so it is paired with its courier's assignment.
func withAnswers(id order.ChildID, child *order.Child, offers []order.OfferRecord, acceptances []*order.Event) (shown []api.PastOffer) {
	for i, offer := range offers {
		isLast := i == len(offers)-1
		accepted := slices.IndexFunc(acceptances, func(event *order.Event) bool {
			return event.CourierID == offer.CourierID && event.At >= offer.At && (isLast || event.At <= offers[i+1].At)
		})
		var answer string
		var answeredAt logtime.Time
		switch {
		case offer.ClosedBy != 0:
			answer = answerOfEvent[offer.ClosedBy]
			answeredAt = offer.ClosedAt
		case isLast && child.OfferedTo != "":
			answer = api.OfferOpen
		case accepted >= 0:
			answer = api.OfferAccepted
			answeredAt = acceptances[accepted].At
			acceptances = acceptances[accepted+1:]
		default:
			// The order was set aside, which ends an offer without a record of when.
			answer = api.OfferWithdrawn
		}
		shown = append(shown, api.PastOffer{
			ChildID:    id.String(),
			CourierID:  offer.CourierID,
			OfferedAt:  offer.At,
			Answer:     answer,
			AnsweredAt: answeredAt,
		})
	}
	return shown
}
