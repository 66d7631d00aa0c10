package state

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// A party is a restaurant or a courier.

// Access returns what an operator has withdrawn from a restaurant or courier.
func (v *View) Access(party order.Actor) catalog.Access {
	if courier := v.StoredCourier(party.ID); party.Role == order.Courier && courier != nil {
		return courier.Access
	}
	if restaurant := v.Restaurant(party.ID); party.Role == order.Restaurant && restaurant != nil {
		return restaurant.Access
	}
	return catalog.Access{}
}

// CheckParty refuses a restaurant or courier that does not exist.
func (v *View) CheckParty(party order.Actor) error {
	isCourier := party.Role == order.Courier && v.Courier(party.ID) != nil
	isRestaurant := party.Role == order.Restaurant && v.Restaurant(party.ID) != nil
	if isCourier || isRestaurant {
		return nil
	}
	return NoParty(party)
}

// NoRestaurant is the refusal both for a restaurant that does not exist and for somebody else's.
func NoRestaurant(field, id string) error {
	return refusal.New(refusal.NotFound, "%s: there is no restaurant %.100q", field, id)
}

// NoCourier is the refusal both for a courier who does not exist and for one who is not the caller.
func NoCourier(id string) error {
	return refusal.New(refusal.NotFound, "id: there is no courier %.100q", id)
}

// NoParty is NoCourier or NoRestaurant, going by the party's role.
func NoParty(party order.Actor) error {
	if party.Role == order.Courier {
		return NoCourier(party.ID)
	}
	return NoRestaurant("id", party.ID)
}

func restaurantActor(id string) order.Actor { return order.Actor{Role: order.Restaurant, ID: id} }

func courierActor(id string) order.Actor { return order.Actor{Role: order.Courier, ID: id} }
