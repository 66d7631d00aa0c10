package view

import (
	"strconv"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
)

// Courier is a courier's status, offer and jobs.
func (v Viewer) Courier(courier *raftfsm.Courier, online bool) api.Courier {
	shown := api.Courier{ID: courier.ID, Name: courier.Name, Offer: v.offer(courier.Offer), ChildIDs: IDs(courier.Jobs), Flags: courier.Flags}
	shown.Capacity, shown.Shift = courier.CapacityUnder(v.State.Rules()), api.Shift{StartsAt: courier.Shift.Start, EndsAt: courier.Shift.End}
	shown.Suggestion = v.Suggestion(courier)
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

// Suggestion is nil unless the courier is idle, and was told of a place to wait not long ago.
func (v Viewer) Suggestion(courier *raftfsm.Courier) *api.Suggestion {
	const goodForSeconds = 1800
	if courier.WaitAt == "" || courier.Offer != nil || v.Now > courier.Next.At.Plus(goodForSeconds) {
		return nil
	}
	restaurant := v.State.Restaurant(courier.WaitAt)
	return &api.Suggestion{RestaurantID: restaurant.ID, Name: restaurant.Profile.Name, Location: restaurant.Profile.Location}
}

// offer is nil unless the offer can still be answered. It gives only the area of each
// door, since a courier who declines has no need of the address.
func (v Viewer) offer(offer *raftfsm.Offer) *api.Offer {
	if offer == nil || v.Now >= offer.ExpiresAt {
		return nil
	}
	stops := make([]api.Stop, 1, 1+len(offer.Trip.Drops))
	for _, drop := range offer.Trip.Drops {
		id := drop.Child
		o := v.State.Order(id.Order)
		restaurant := v.State.Restaurant(o.Part(id.Seq).RestaurantID)
		stops[0] = api.Stop{
			Kind: api.StopPickup, Location: restaurant.Profile.Location, RestaurantID: restaurant.ID, Name: restaurant.Profile.Name,
			ReadyAt: max(stops[0].ReadyAt, o.Child(id.Seq).ReadyAt),
		}
		area := geoindex.Area(geoindex.Point(o.Quote.Address.Location))
		stops = append(stops, api.Stop{Kind: api.StopDropoff, Location: catalog.Location(area), ChildID: id.String()})
	}
	return &api.Offer{OfferID: strconv.FormatUint(offer.ID, 10), ExpiresAt: offer.ExpiresAt, ChildIDs: IDs(offer.Children), Pay: offer.Pay, Stops: stops}
}
