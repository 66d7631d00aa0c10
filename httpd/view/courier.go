package view

import (
	"strconv"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/state"
)

// Courier shows a courier's status, offer and jobs.
func (v Viewer) Courier(courier *state.Courier, online bool) api.Courier {
	shown := api.Courier{ID: courier.ID, Name: courier.Name, ChildIDs: IDs(courier.Jobs), Flags: courier.Flags}
	// A broken order in one courier's offer must not break the whole list of couriers.
	state.Guard(func() { shown.Offer = v.offer(courier.Offer) })
	shown.Capacity = courier.CapacityUnder(v.State.Rules())
	shown.Shift = api.Shift{StartsAt: courier.Shift.Start, EndsAt: courier.Shift.End}
	shown.Suggestion = v.Suggestion(courier)
	shown.Cash = v.courierCash(courier)
	shown.Retired = courier.Access.Retired
	switch {
	case shown.Offer != nil:
		shown.Status = "OFFERED"
	case len(courier.Jobs) > 0:
		shown.Status = "DELIVERING"
	case online:
		shown.Status = "AVAILABLE"
	default:
		shown.Status = "OFFLINE"
	}
	return shown
}

// Suggestion shows where an idle courier was advised to wait. It is nil if there is no recent advice.
func (v Viewer) Suggestion(courier *state.Courier) *api.Suggestion {
	const goodForSeconds = 1800
	if courier.WaitAt == "" || courier.Offer != nil || v.Now > courier.Next.At.Plus(goodForSeconds) {
		return nil
	}
	restaurant := v.State.Restaurant(courier.WaitAt)
	return &api.Suggestion{RestaurantID: restaurant.ID, Name: restaurant.Profile.Name, Location: restaurant.Profile.Location}
}

// offer shows an offer, or returns nil if it can no longer be answered. It gives only the area of each
// drop-off, since a courier who declines has no need of the address.
func (v Viewer) offer(offer *state.Offer) *api.Offer {
	if offer == nil || v.Now >= offer.ExpiresAt {
		return nil
	}
	stops := make([]api.Stop, 1, 1+len(offer.Trip.Drops))
	for _, drop := range offer.Trip.Drops {
		id := drop.Child
		o := v.State.Order(id.Order)
		restaurant := v.State.Restaurant(o.Part(id.Seq).RestaurantID)
		stops[0] = api.Stop{
			Kind:         api.StopPickup,
			Location:     restaurant.Profile.Location,
			RestaurantID: restaurant.ID,
			Name:         restaurant.Profile.Name,
			ReadyAt:      max(stops[0].ReadyAt, o.Child(id.Seq).ReadyAt),
		}
		area := geoindex.Area(geoindex.Point(o.Quote.Address.Location))
		stops = append(stops, api.Stop{Kind: api.StopDropoff, Location: catalog.Location(area), ChildID: id.String(), Ticket: o.Ticket(id.Seq)})
	}
	return &api.Offer{
		OfferID:   strconv.FormatUint(offer.ID, 10),
		ExpiresAt: offer.ExpiresAt,
		ChildIDs:  IDs(offer.Children),
		Pay:       offer.Pay,
		Cash:      v.cashOf(offer.Children),
		Stops:     stops,
	}
}
