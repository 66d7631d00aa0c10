package raftfsm

import (
	"iter"
	"maps"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// Courier is what the log knows of a courier. Positions never enter it.
type Courier struct {
	ID    string          `msg:"1"`
	Name  string          `msg:"2"`
	Offer *Offer          `msg:"3,omitempty"` // one at a time
	Jobs  []order.ChildID `msg:"4"`
	Flags []string        `msg:"5"`
}

func (c *Courier) free() bool { return c.Offer == nil && len(c.Jobs) == 0 }

func (c Courier) clone() *Courier {
	if c.Offer != nil {
		c.Offer = new(*c.Offer)
	}
	c.Jobs, c.Flags = slices.Clone(c.Jobs), slices.Clone(c.Flags)
	return &c
}

// Courier returns a courier, or nil.
func (s *State) Courier(id string) *Courier { return s.couriers[id] }

// Couriers yields every courier, in no particular order.
func (s *State) Couriers() iter.Seq[*Courier] { return maps.Values(s.couriers) }

// NoCourier is the one answer for a courier who does not exist and for somebody else.
func NoCourier(id string) error {
	return refusal.New(refusal.NotFound, "id: there is no courier %.100q", id)
}

// NoParty is NoCourier or NoRestaurant.
func NoParty(party order.Actor) error {
	if party.Role == order.Courier {
		return NoCourier(party.ID)
	}
	return NoRestaurant("id", party.ID)
}

// CheckParty refuses a restaurant or courier that does not exist.
func (s *State) CheckParty(party order.Actor) error {
	if party.Role == order.Courier && s.Courier(party.ID) != nil || party.Role == order.Restaurant && s.Restaurant(party.ID) != nil {
		return nil
	}
	return NoParty(party)
}

func (s *State) putCourier(courier *Courier) {
	s.store.Put(store.Couriers, courier.ID, courier)
	s.indexCourier(courier)
}

func (s *State) indexCourier(courier *Courier) {
	if previous := s.couriers[courier.ID]; previous != nil && previous.Offer != nil {
		s.deadlines.Delete(deadline{at: previous.Offer.ExpiresAt, courier: courier.ID})
	}
	s.couriers[courier.ID] = courier
	if courier.Offer != nil {
		s.deadlines.Set(deadline{at: courier.Offer.ExpiresAt, courier: courier.ID})
	}
	if courier.free() {
		delete(s.busy, courier.ID)
		s.changes.Dispatch = true
	} else {
		s.busy[courier.ID] = true
	}
}

// BusyCouriers returns a copy of the set of couriers who cannot be made an offer.
func (s *State) BusyCouriers() map[string]bool { return maps.Clone(s.busy) }

// freeCouriers ends the offers and jobs of children that have ended or been given
// back, whichever command did that.
func (t *txn) freeCouriers() {
	// Withdrawing an offer may stage further orders, but ends nothing in them.
	for _, change := range t.orders.inOrder {
		for id, child := range change.Order.All {
			if child.OfferedTo != "" && !child.State.Live() {
				t.closeOffer(t.editCourier(child.OfferedTo), order.EventOfferWithdrawn)
			}
			if change.Before == nil {
				continue
			}
			if holder := change.Before.Child(id.Seq).Holder(); holder != "" && holder != child.Holder() {
				courier := t.editCourier(holder)
				courier.Jobs = slices.DeleteFunc(courier.Jobs, func(job order.ChildID) bool { return job == id })
			}
		}
		for _, mark := range change.CourierFlags {
			if courier := t.editCourier(mark.CourierID); !slices.Contains(courier.Flags, mark.Flag) {
				courier.Flags = append(courier.Flags, mark.Flag)
			}
		}
	}
}

// PutCourier adds a courier, or renames one.
type PutCourier struct {
	ID   string `msg:"1"`
	Name string `msg:"2"`
}

func (c *PutCourier) check() error {
	var checker refusal.Checker
	catalog.CheckID(&checker, "id", c.ID)
	checker.Name("name", c.Name, 200)
	return checker.Err()
}

func (c *PutCourier) apply(t *txn) error {
	courier := t.editCourier(c.ID)
	if courier == nil {
		courier = t.fleet.add(c.ID, &Courier{ID: c.ID})
	}
	courier.Name = c.Name
	return nil
}
