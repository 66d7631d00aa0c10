package raftfsm

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// Courier is what the log knows of a courier. Positions never enter it.
type Courier struct {
	ID    string          `msg:"1"`
	Name  string          `msg:"2"`
	Offer *Offer          `msg:"3,omitempty"` // one at a time
	Jobs  []order.ChildID `msg:"4"`           // in the sequence of their doors
	Flags []string        `msg:"5"`

	Capacity int64       `msg:"6,omitempty"` // children at a time; 0: the rule maxBundle
	Shift    Shift       `msg:"7"`
	WaitAt   string      `msg:"8,omitempty"` // the restaurant that was suggested to them
	Next     Whereabouts `msg:"9"`

	Access catalog.Access `msg:"10,omitempty"`
}

// Shift is when a courier takes pickups. Either end may be 0, for open.
type Shift struct {
	Start logtime.Time `msg:"1,omitempty"`
	End   logtime.Time `msg:"2,omitempty"`
}

// Whereabouts is when and where a courier without a job is expected to be free: at the
// start of a shift, after their last door, or at the restaurant that was suggested.
type Whereabouts struct {
	At       logtime.Time     `msg:"1,omitempty"`
	Location catalog.Location `msg:"2"`
}

// CapacityUnder is how many children the courier carries at a time.
func (c *Courier) CapacityUnder(cityRules *rules.Rules) int64 {
	return cmp.Or(c.Capacity, cityRules.MaxBundle)
}

// Trip is the courier's jobs as they would be if they accepted their offer.
func (c *Courier) Trip() []order.ChildID {
	if c.Offer == nil {
		return c.Jobs
	}
	trip := make([]order.ChildID, len(c.Offer.Trip.Drops))
	for i, drop := range c.Offer.Trip.Drops {
		trip[i] = drop.Child
	}
	return trip
}

func (c *Courier) takeOn(jobs []order.ChildID) { c.Jobs, c.WaitAt, c.Next = jobs, "", Whereabouts{} }

func (c *Courier) expected() deadline { return deadline{at: c.Next.At, courier: c.ID} }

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
	if previous := s.couriers[courier.ID]; previous != nil {
		if s.due.Delete(previous.expected()); previous.Offer != nil {
			s.deadlines.Delete(deadline{at: previous.Offer.ExpiresAt, courier: courier.ID})
		}
	}
	if s.couriers[courier.ID] = courier; courier.Next.At != 0 {
		s.due.Set(courier.expected())
	}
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

// BusyCouriers returns a copy of the set of couriers who have an offer or a job.
func (s *State) BusyCouriers() map[string]bool { return maps.Clone(s.busy) }

// CouriersDue yields those who are expected to be free after one time, and by another.
func (s *State) CouriersDue(after, by logtime.Time) iter.Seq[*Courier] {
	return func(yield func(*Courier) bool) {
		s.due.Ascend(deadline{at: after + 1}, func(next deadline) bool { return next.at <= by && yield(s.couriers[next.courier]) })
	}
}

// PutCourier adds a courier, or changes one.
type PutCourier struct {
	ID       string `msg:"1"`
	Name     string `msg:"2"`
	Capacity int64  `msg:"3,omitempty"`
}

func (c *PutCourier) check() error {
	var checker refusal.Checker
	catalog.CheckID(&checker, "id", c.ID)
	checker.Name("name", c.Name, 200)
	checker.Range("capacity", c.Capacity, 0, rules.LargestBundle)
	return checker.Err()
}

func (c *PutCourier) apply(t *txn) error {
	courier := t.editCourier(c.ID)
	if courier == nil {
		courier = t.fleet.add(c.ID, &Courier{ID: c.ID})
	}
	courier.Name, courier.Capacity = c.Name, c.Capacity
	return nil
}

// DeclareShift replaces a courier's shift. One who says where it starts is counted on before it does.
type DeclareShift struct {
	CourierID string            `msg:"1"`
	Shift     Shift             `msg:"2"`
	From      *catalog.Location `msg:"3,omitempty"`
}

func (c *DeclareShift) check() error {
	var checker refusal.Checker
	if c.Shift.End != 0 && c.Shift.End < c.Shift.Start {
		checker.Fail("endsAt", "is before startsAt")
	}
	if c.From != nil {
		c.From.Check(&checker, "from.")
	}
	return checker.Err()
}

func (c *DeclareShift) apply(t *txn) error {
	courier := t.editCourier(c.CourierID)
	if courier == nil {
		return NoCourier(c.CourierID)
	}
	if courier.Offer != nil && (c.Shift.Start > t.now || c.Shift.End != 0 && c.Shift.End < t.now.Plus(courier.Offer.Trip.TravelSeconds)) {
		t.closeOffer(courier, order.EventOfferWithdrawn)
	}
	var next Whereabouts
	if c.From != nil && c.Shift.Start > t.now {
		next = Whereabouts{At: c.Shift.Start, Location: *c.From}
	}
	if next.Location != courier.Next.Location { // else they are on their way to the place that was suggested
		courier.WaitAt = ""
	}
	courier.Shift, courier.Next = c.Shift, next
	return nil
}
