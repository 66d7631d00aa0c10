package cell

import (
	"slices"

	"tiffin/cell/browse"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// What is shown here is measured as checkout measures it, so it promises nothing that checkout would refuse.

// Browse lists the restaurants that deliver to a point: those open at a time first, and then the quickest.
func (n *Node) Browse(to catalog.Location, at logtime.Time) []browse.Match {
	var restaurants []*catalog.Restaurant
	n.View(func(s *raftfsm.State) { restaurants = slices.Collect(s.Restaurants()) })
	matches := n.Rate(n.browse.Matches(restaurants, to), at)
	slices.SortFunc(matches, func(a, b browse.Match) int { return a.Compare(b.Rank) })
	return matches
}

// Rate fills in how each match stands at a time. Being busy says something of the present only.
func (n *Node) Rate(matches []browse.Match, at logtime.Time) []browse.Match {
	const present = 5 * 60 * logtime.Second
	if len(matches) == 0 {
		return nil // and a city that is yet to be founded has no rules
	}
	now := n.Now()
	var cityRules *rules.Rules
	n.View(func(s *raftfsm.State) {
		cityRules = s.Rules()
		for i := range matches {
			m, extra := &matches[i], int64(0)
			if max(at-now, now-at) <= present {
				extra = s.BusySeconds(m.Restaurant, now)
				m.Busy = extra > 0 || !s.HasRoom(m.Restaurant, 1)
			}
			m.Paused = at >= now-present && s.PausedAt(m.Restaurant, at)
			m.Minutes = order.FirstArrival(m.Restaurant.Profile.PrepSeconds+extra, m.Meters, cityRules).Minutes
		}
	})
	for i := range matches {
		matches[i].Closed = matches[i].Paused || !n.browse.TakesOrders(matches[i].Restaurant, at, cityRules)
	}
	return matches
}

// NextChange is when a restaurant's doors next open or close, or 0 if not within a year.
func (n *Node) NextChange(restaurant *catalog.Restaurant, at logtime.Time) (next logtime.Time, opens bool) {
	return n.browse.NextChange(restaurant, at, n.rules())
}

func (n *Node) rules() (cityRules *rules.Rules) {
	n.View(func(s *raftfsm.State) { cityRules = s.Rules() })
	return cityRules
}

// Slot is a time for which an order can be scheduled.
type Slot struct {
	Start, End logtime.Time
	Free       int64 // 0: there is no limit
}

// Slots lists up to limit free slots from a time on, for a delivery to a point. It is empty if the restaurant does not deliver there.
func (n *Node) Slots(restaurant *catalog.Restaurant, to catalog.Location, from logtime.Time, limit int) (slots []Slot) {
	meters, delivers := n.browse.Reach(restaurant, to)
	if !delivers || !n.browse.InCity(to) {
		return nil
	}
	now, cityRules := n.Now(), n.rules()
	from = max(from, now)
	slot := Slot{End: n.browse.SlotOf(from, cityRules)}
	for len(slots) < limit && slot.End <= now.Plus(cityRules.ScheduleAheadSeconds) {
		// Where the clocks change, the next slot may start early.
		slot.Start, slot.End = slot.End, max(n.browse.SlotOf(slot.End.Plus(cityRules.SlotSeconds), cityRules), slot.End.Plus(60))
		startAt := browse.StartFor(slot.Start, restaurant, meters, cityRules)
		if slot.Start < from || startAt <= now || !n.browse.Serves(restaurant, startAt, slot.Start, cityRules) {
			continue
		}
		n.View(func(s *raftfsm.State) {
			var limited bool
			if slot.Free, limited = s.FreeInSlot(restaurant, slot.Start); (slot.Free > 0 || !limited) && !s.PausedAt(restaurant, startAt) {
				slots = append(slots, slot)
			}
		})
	}
	return slots
}
