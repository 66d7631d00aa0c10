// Package marketplace answers what a customer asks before ordering: who delivers here, how soon, and in which slots.
//
// It joins the geometry and opening hours of package browse with the live state, such as pauses and queues.
// Checkout measures the same way, so nothing is promised here that checkout would refuse.
// Start with [Marketplace.Browse].
package marketplace

import (
	"slices"
	"strings"

	"tiffin/cell/browse"
	"tiffin/cell/replica"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// Marketplace reads one node's state, which may lag.
type Marketplace struct {
	replica *replica.Replica
	model   *browse.Model
	now     func() logtime.Time
}

// New returns a Marketplace. now gives the log's time, and is never called inside a View.
func New(local *replica.Replica, model *browse.Model, now func() logtime.Time) *Marketplace {
	return &Marketplace{replica: local, model: model, now: now}
}

// Moment is the time that a list is for.
type Moment struct {
	At      logtime.Time
	Present bool // At was about now when it was first asked for, so pauses and queues count as they stand
}

// MomentOf tells whether a time is the present.
func (m *Marketplace) MomentOf(at logtime.Time) Moment {
	const tolerance = 5 * 60 * logtime.Second
	now := m.now()
	return Moment{At: at, Present: max(at-now, now-at) <= tolerance}
}

// Browse lists the restaurants that deliver to a point: those open at a time first, and then the quickest.
func (m *Marketplace) Browse(to catalog.Location, when Moment) []browse.Match {
	var restaurants []*catalog.Restaurant
	m.replica.View(func(s *state.View) { restaurants = slices.Collect(s.Restaurants()) })
	matches := m.FillAvailability(m.model.Matches(restaurants, to), when)
	slices.SortFunc(matches, func(a, b browse.Match) int { return a.Compare(b.Rank) })
	return matches
}

// AllAvailability rates every restaurant that is not retired as of now, in the order of their ids.
func (m *Marketplace) AllAvailability(now logtime.Time) (matches []browse.Match, cityRules *rules.Rules) {
	const perView = 500 // so that no apply waits for long
	m.replica.View(func(s *state.View) {
		for restaurant := range s.Restaurants() {
			if !restaurant.Access.Retired {
				matches = append(matches, browse.Match{Rank: browse.Rank{ID: restaurant.ID}, Restaurant: restaurant})
			}
		}
	})
	slices.SortFunc(matches, func(a, b browse.Match) int { return strings.Compare(a.ID, b.ID) })
	for some := range slices.Chunk(matches, perView) {
		m.FillAvailability(some, Moment{At: now, Present: true})
	}
	return matches, m.rules()
}

// FillAvailability fills in whether each match is open at a time, and how soon it would deliver.
// A restaurant can count as busy or full only in the present.
func (m *Marketplace) FillAvailability(matches []browse.Match, when Moment) []browse.Match {
	// A city that is yet to be founded has no matches, and no rules to read either.
	if len(matches) == 0 {
		return nil
	}
	now := m.now()
	isPast := !when.Present && when.At <= now
	var cityRules *rules.Rules
	m.replica.View(func(s *state.View) {
		cityRules = s.Rules()
		for i := range matches {
			match := &matches[i]
			var busySeconds int64
			if when.Present {
				busySeconds = s.BusySeconds(match.Restaurant, now)
				match.Full = !s.HasRoom(match.Restaurant, 1, now)
				match.Busy = busySeconds > 0 || match.Full
			}
			match.Paused = !isPast && s.PausedAt(match.Restaurant, max(when.At, now))
			match.LeadSeconds = order.LeadSeconds(s.Pace(match.Restaurant).Seconds+busySeconds, cityRules)
			match.Minutes = order.MinutesWith(match.LeadSeconds, match.Meters, cityRules)
		}
	})
	for i := range matches {
		matches[i].Closed = matches[i].Paused || !m.model.TakesOrders(matches[i].Restaurant, when.At, cityRules)
	}
	return matches
}

// ZoneDigest changes whenever a restaurant's zone does.
func (m *Marketplace) ZoneDigest(restaurant *catalog.Restaurant) []byte {
	return m.model.ZoneDigest(restaurant)
}

// NextChange is when a restaurant next opens or closes, or 0 if that is not within a year.
func (m *Marketplace) NextChange(restaurant *catalog.Restaurant, at logtime.Time) (next logtime.Time, opens bool) {
	return m.model.NextChange(restaurant, at, m.rules())
}

func (m *Marketplace) rules() (cityRules *rules.Rules) {
	m.replica.View(func(s *state.View) { cityRules = s.Rules() })
	return cityRules
}
