package state

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Payee is a restaurant or courier, with what the platform owes them.
type Payee struct {
	Party order.Actor
	Name  string
	Owed  int64
}

// Payees returns up to limit payees that come after one, or from the start if that is the zero Actor.
// Restaurants come before couriers, and each are in the order of their ids.
func (v *View) Payees(after order.Actor, limit int) []Payee {
	var payees []Payee
	lastCourierID := after.ID
	if after.Role != order.Courier {
		lastCourierID = ""
		for _, id := range v.keysAfter(store.Restaurants, after.ID, limit) {
			payees = append(payees, Payee{Party: restaurantActor(id), Name: v.Restaurant(id).Profile.Name})
		}
	}
	for _, id := range v.keysAfter(store.Couriers, lastCourierID, limit-len(payees)) {
		payees = append(payees, Payee{Party: courierActor(id), Name: v.StoredCourier(id).Name})
	}
	for i := range payees {
		payees[i].Owed = v.Owed(payees[i].Party)
	}
	return payees
}

func (v *View) keysAfter(table store.Table, after string, limit int) (keys []string) {
	for key := range v.store.Scan(table, after+"\x00") {
		if len(keys) == limit {
			break
		}
		keys = append(keys, key)
	}
	return keys
}
