package cell

import (
	"slices"
	"strings"

	"tiffin/cell/browse"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// What is shown here is measured as checkout measures it, so it promises nothing that checkout would refuse.

// Moment is the time that a list is for.
type Moment struct {
	At      logtime.Time
	Present bool // At was about now when it was first asked for, so pauses and queues count as they stand
}

// MomentOf tells whether a time is the present.
func (n *Node) MomentOf(at logtime.Time) Moment {
	const about = 5 * 60 * logtime.Second
	now := n.Now()
	return Moment{At: at, Present: max(at-now, now-at) <= about}
}

// Browse lists the restaurants that deliver to a point: those open at a time first, and then the quickest.
func (n *Node) Browse(to catalog.Location, when Moment) []browse.Match {
	var restaurants []*catalog.Restaurant
	n.View(func(s *raftfsm.State) { restaurants = slices.Collect(s.Restaurants()) })
	matches := n.Rate(n.browse.Matches(restaurants, to), when)
	slices.SortFunc(matches, func(a, b browse.Match) int { return a.Compare(b.Rank) })
	return matches
}

// RateAll is how every restaurant stands now, by id.
func (n *Node) RateAll(now logtime.Time) (matches []browse.Match, cityRules *rules.Rules) {
	const perView = 500 // so that no apply waits for long
	n.View(func(s *raftfsm.State) {
		for restaurant := range s.Restaurants() {
			matches = append(matches, browse.Match{Rank: browse.Rank{ID: restaurant.ID}, Restaurant: restaurant})
		}
	})
	slices.SortFunc(matches, func(a, b browse.Match) int { return strings.Compare(a.ID, b.ID) })
	for some := range slices.Chunk(matches, perView) {
		n.Rate(some, Moment{At: now, Present: true})
	}
	return matches, n.rules()
}

// ZoneDigest changes whenever a restaurant's zone does.
func (n *Node) ZoneDigest(restaurant *catalog.Restaurant) []byte {
	return n.browse.ZoneDigest(restaurant)
}

// Rate fills in how each match stands at a time. Being busy says something of the present only.
func (n *Node) Rate(matches []browse.Match, when Moment) []browse.Match {
	if len(matches) == 0 {
		return nil // and a city that is yet to be founded has no rules
	}
	now := n.Now()
	var cityRules *rules.Rules
	n.View(func(s *raftfsm.State) {
		cityRules = s.Rules()
		for i := range matches {
			m, extra := &matches[i], int64(0)
			if when.Present {
				extra, m.Full = s.BusySeconds(m.Restaurant, now), !s.HasRoom(m.Restaurant, 1, now)
				m.Busy = extra > 0 || m.Full
			}
			m.Paused = (when.Present || when.At > now) && s.PausedAt(m.Restaurant, max(when.At, now))
			m.LeadSeconds = order.LeadSeconds(s.Pace(m.Restaurant).Seconds+extra, cityRules)
			m.Minutes = order.MinutesWith(m.LeadSeconds, m.Meters, cityRules)
		}
	})
	for i := range matches {
		matches[i].Closed = matches[i].Paused || !n.browse.TakesOrders(matches[i].Restaurant, when.At, cityRules)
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

// Slots lists up to limit free slots from a time on, for a delivery to a point. It is empty if the restaurant does not deliver there, or has no menu.
func (n *Node) Slots(restaurant *catalog.Restaurant, to catalog.Location, from logtime.Time, limit int) (slots []Slot) {
	meters, delivers := n.browse.Reach(restaurant, to)
	if !delivers || !n.browse.InCity(to) || restaurant.MenuVersion == 0 {
		return nil
	}
	now, cityRules := n.Now(), n.rules()
	var prepSeconds int64
	n.View(func(s *raftfsm.State) { prepSeconds = s.Pace(restaurant).Seconds })
	from = max(from, now)
	slot := Slot{End: n.browse.SlotOf(from, cityRules)}
	for len(slots) < limit && slot.End <= now.Plus(cityRules.ScheduleAheadSeconds) {
		// Where the clocks change, the next slot may start early.
		slot.Start, slot.End = slot.End, max(n.browse.SlotOf(slot.End.Plus(cityRules.SlotSeconds), cityRules), slot.End.Plus(60))
		startAt := browse.StartFor(slot.Start, prepSeconds, meters, cityRules)
		if slot.Start < from || startAt <= now || !n.browse.Serves(restaurant, startAt, slot.Start, cityRules) {
			continue
		}
		n.View(func(s *raftfsm.State) {
			var limited bool
			slot.Free, limited = s.FreeInSlot(restaurant, slot.Start)
			full := limited && slot.Free == 0 || raftfsm.StartsSoon(startAt, now) && !s.HasRoom(restaurant, 1, now)
			if !full && !s.PausedAt(restaurant, startAt) {
				slots = append(slots, slot)
			}
		})
	}
	return slots
}
