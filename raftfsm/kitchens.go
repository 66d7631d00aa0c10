package raftfsm

import (
	"cmp"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

//msgp:ignore booking

// maxLookedAt bounds the children that are read to tell whether a kitchen is busy. More than that, and it is.
const maxLookedAt = 1000

// PausedAt tells whether a restaurant, or its whole city, takes no orders at a time.
func (s *State) PausedAt(restaurant *catalog.Restaurant, at logtime.Time) bool {
	return s.meta.Pause.HoldsAt(at) || restaurant.Pause.HoldsAt(at) || restaurant.Access.Suspended
}

// CityPause is the pause of the whole city.
func (s *State) CityPause() catalog.Pause { return s.meta.Pause }

// StartsSoon tells whether an order counts as one for now. Else a deliverAt a moment
// ahead would be a way round surge and a kitchen's cap.
func StartsSoon(startAt, now logtime.Time) bool { return startAt <= now.Plus(15*60) }

// HasRoom tells whether a restaurant's cap allows more children besides its live ones, paid or
// not, and the scheduled orders that start soon.
func (s *State) HasRoom(restaurant *catalog.Restaurant, more int, now logtime.Time) bool {
	limit := int(restaurant.Profile.MaxActiveOrders)
	if limit == 0 {
		return true
	}
	if children := s.kitchens[restaurant.ID]; children != nil {
		more += children.Len()
	}
	s.bookings.Ascend(booking{restaurantID: restaurant.ID}, func(b booking) bool {
		o := s.live[b.order]
		if b.restaurantID != restaurant.ID || !StartsSoon(o.StartAt, now) {
			return false
		}
		if o.Waits() {
			more++
		}
		return more <= limit
	})
	return more <= limit
}

// BusySeconds is how much longer than usual a kitchen is expected to take. It is worked out from
// the children in hand and never stored, so a kitchen recovers as soon as it has caught up.
func (s *State) BusySeconds(restaurant *catalog.Restaurant, now logtime.Time) int64 {
	children, profile, cityRules := s.kitchens[restaurant.ID], &restaurant.Profile, s.Rules()
	if children == nil {
		return 0
	}
	mostPending, slowest := cmp.Or(profile.BusyAboveOrders, cityRules.BusyAboveOrders), cmp.Or(profile.BusyAboveSeconds, max(2*profile.PrepSeconds, 60))
	if s.pendingAt[restaurant.ID] > mostPending || children.Len() > maxLookedAt {
		return cityRules.BusyExtraSeconds
	}
	for id := range children.Scan {
		child := s.live[id.Order].Child(id.Seq)
		if isCooking(child) && now > child.AcceptedAt.Plus(slowest) {
			return cityRules.BusyExtraSeconds
		}
	}
	return 0
}

func isCooking(child *order.Child) bool {
	return child.State == order.Accepted || child.State == order.Cooking
}

func isPending(child *order.Child) bool {
	return child.State == order.PendingAccept || isCooking(child)
}

// watchSilence pauses a kitchen that lets one order after another time out, as when its tablet is dead.
func (s *State) watchSilence(change *order.Change) {
	for i := range change.Events {
		event := &change.Events[i]
		if event.Kind != order.EventAccepted && event.Kind != order.EventRejected {
			continue
		}
		current := s.Restaurant(change.Order.Part(event.Subject.Seq).RestaurantID)
		answered, most := event.Actor.Role != order.System, s.Rules().PauseAfterTimeouts
		if answered && current.Timeouts == 0 || !answered && (most == 0 || current.Pause.HoldsAt(change.Now)) {
			continue
		}
		next := *current
		if next.Timeouts++; answered {
			next.Timeouts = 0
		} else if next.Timeouts >= most {
			next.Timeouts, next.Pause = 0, catalog.Pause{Paused: true, Until: change.Now.Plus(s.Rules().AutoPauseSeconds), Automatic: true}
		}
		s.saveRestaurant(&next)
	}
}

// SetPause stops or resumes new orders at one restaurant or, with no id, in the whole city. Orders under way go on.
type SetPause struct {
	RestaurantID string        `msg:"1"`
	Pause        catalog.Pause `msg:"2"`
}

func (c *SetPause) check() error {
	if !c.Pause.Paused && c.Pause.Until != 0 {
		return refusal.New(refusal.InvalidRequest, "until: goes only with paused: true")
	}
	return nil
}

func (c *SetPause) apply(t *txn) error {
	if c.Pause.Until != 0 && c.Pause.Until <= t.now {
		return refusal.New(refusal.InvalidRequest, "until: %s has passed", c.Pause.Until)
	}
	if c.RestaurantID == "" {
		t.later(func() { t.meta.Pause = c.Pause })
		return nil
	}
	current := t.Restaurant(c.RestaurantID)
	if current == nil {
		return NoRestaurant("id", c.RestaurantID)
	}
	next := *current
	next.Pause, next.Timeouts = c.Pause, 0
	t.putRestaurant(&next)
	return nil
}

// booking is a scheduled order's place at one restaurant. It is kept by the time of delivery, so that slots may change length.
type booking struct {
	restaurantID string
	deliverAt    logtime.Time
	order        order.ID
}

func (b booking) before(other booking) bool {
	return cmp.Or(cmp.Compare(b.restaurantID, other.restaurantID), cmp.Compare(b.deliverAt, other.deliverAt), cmp.Compare(b.order, other.order)) < 0
}

func bookingOf(o *order.Order, seq int) booking {
	return booking{o.Part(seq).RestaurantID, o.Quote.DeliverAt, o.ID()}
}

// FreeInSlot is how many more orders a restaurant takes in the slot that starts at a time, if it has a limit.
func (s *State) FreeInSlot(restaurant *catalog.Restaurant, slot logtime.Time) (free int64, limited bool) {
	free = cmp.Or(restaurant.Profile.SlotCapacity, restaurant.Profile.MaxActiveOrders)
	if free == 0 {
		return 0, false
	}
	end := slot.Plus(s.Rules().SlotSeconds)
	s.bookings.Ascend(booking{restaurantID: restaurant.ID, deliverAt: slot}, func(b booking) bool {
		inside := b.restaurantID == restaurant.ID && b.deliverAt < end
		if inside {
			free--
		}
		return inside && free > 0
	})
	return free, true
}
