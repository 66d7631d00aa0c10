// Package browse answers which restaurants deliver to a point, for browsing and checkout alike.
package browse

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"math"
	"strings"
	"sync"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
)

// Model knows a city's boundary and clock, and keeps its restaurants' zones and hours parsed.
type Model struct {
	boundary *geoindex.Zone
	zones    sync.Map // restaurant id → *parsedZone
	timeZone *time.Location
	hours    sync.Map // restaurant id → *parsedHours
}

type parsedZone struct {
	source []byte
	digest [sha256.Size]byte
	zone   *geoindex.Zone // nil if source does not parse
}

// Match is a restaurant that delivers to a point.
type Match struct {
	Rank
	Restaurant          *catalog.Restaurant
	Meters, LeadSeconds int64
	Busy, Full, Paused  bool
}

// Orderable tells whether checkout would take a cart.
func (m *Match) Orderable() bool { return !m.Closed && !m.Full && m.Restaurant.MenuVersion != 0 }

// Rank is a match's place in a list. It does not depend on the other matches, so a
// cursor that holds one stays good while restaurants come and go.
type Rank struct {
	Closed  bool
	Minutes int
	ID      string
}

// Compare orders ranks: open first, and then quickest.
func (r Rank) Compare(other Rank) int {
	switch {
	case r.Closed == other.Closed:
		return cmp.Or(cmp.Compare(r.Minutes, other.Minutes), strings.Compare(r.ID, other.ID))
	case r.Closed:
		return 1
	default:
		return -1
	}
}

// New returns the model of a city.
func New(boundary *geoindex.Zone, timeZone *time.Location) *Model {
	return &Model{boundary: boundary, timeZone: timeZone}
}

// InCity tells whether a point is in the city. Every zone ends at its boundary.
func (m *Model) InCity(at catalog.Location) bool { return m.boundary.Contains(geoindex.Point(at)) }

// Reach is the distance from a restaurant to a point, and whether its zone covers it.
func (m *Model) Reach(restaurant *catalog.Restaurant, to catalog.Location) (meters int64, delivers bool) {
	profile := &restaurant.Profile
	meters = int64(math.Ceil(geoindex.Meters(geoindex.Point(profile.Location), geoindex.Point(to))))
	if len(profile.Zone) == 0 {
		return meters, meters <= profile.RadiusMeters
	}
	zone := m.zoneOf(restaurant).zone
	return meters, zone != nil && zone.Contains(geoindex.Point(to))
}

func (m *Model) zoneOf(restaurant *catalog.Restaurant) *parsedZone {
	source := restaurant.Profile.Zone
	if cached, ok := m.zones.Load(restaurant.ID); ok && bytes.Equal(cached.(*parsedZone).source, source) {
		return cached.(*parsedZone)
	}
	parsed := &parsedZone{source: source, digest: sha256.Sum256(source)}
	parsed.zone, _ = geoindex.ParseZone(source) // it parsed before it was stored
	m.zones.Store(restaurant.ID, parsed)
	return parsed
}

// ZoneDigest changes whenever a restaurant's zone does.
func (m *Model) ZoneDigest(restaurant *catalog.Restaurant) []byte {
	return m.zoneOf(restaurant).digest[:]
}

// Matches picks the restaurants that deliver to a point, and are not retired.
// The caller fills in their estimates and whether they are open.
func (m *Model) Matches(restaurants []*catalog.Restaurant, to catalog.Location) (matches []Match) {
	if !m.InCity(to) {
		return nil
	}
	const metersPerDegree = 111_000 // of latitude, at least
	for _, restaurant := range restaurants {
		// The difference in latitude alone rules out most restaurants, and costs far less than a distance.
		profile := &restaurant.Profile
		atLeastMeters := math.Abs(profile.Location.Lat-to.Lat) * metersPerDegree
		if restaurant.Access.Retired || len(profile.Zone) == 0 && atLeastMeters > float64(profile.RadiusMeters) {
			continue
		}
		if meters, delivers := m.Reach(restaurant, to); delivers {
			matches = append(matches, Match{Rank: Rank{ID: restaurant.ID}, Restaurant: restaurant, Meters: meters})
		}
	}
	return matches
}
