// Package board lists the restaurants that deliver to a point, from a snapshot of how a whole city stands.
// It gives the bytes that a node would have given at that moment.
package board

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

const (
	// Points are gathered in squares of about 900 m, each with a shortlist of the restaurants that can be on its first page.
	squaresPerDegree = 128
	// bytesEach is a restaurant's share of a board, and as much again for shortlists.
	bytesEach, leastBytes = 1024, 1 << 20
)

// Board never changes, but for the shortlists that it makes as they are needed. It is safe for concurrent use.
type Board struct {
	Bytes       int64 // at most
	ZonesDigest string

	at     logtime.Time
	rules  rules.Rules
	shops  []shop  // by id
	traits []trait // of the same
	zones  map[string]zone

	shortlists sync.Map // of []int32, by square
	room       atomic.Int64
}

type shop struct {
	api.Listing
	text []byte // with an ETA of two digits
	eta  int    // where that is
}

// trait is all that ranking reads, apart, so that it fits the processor's cache.
type trait struct {
	place             geoindex.Place
	zone              *geoindex.Zone
	radiusMeters      int64
	leadSeconds       int64
	closed, orderable bool
}

type zone struct {
	source []byte
	parsed *geoindex.Zone
}

// New takes from an earlier board whatever has not changed.
func New(sent *api.Board, earlier *Board) (*Board, error) {
	count := len(sent.Restaurants)
	b := &Board{ZonesDigest: sent.ZonesDigest, at: sent.At, rules: sent.Rules, zones: earlier.zones, shops: make([]shop, count), traits: make([]trait, count)}
	if sent.ZonesDigest != earlier.ZonesDigest {
		b.zones = make(map[string]zone, len(sent.Zones))
		for id, source := range sent.Zones {
			z := earlier.zones[id]
			if !bytes.Equal(z.source, source) {
				var err error
				if z.parsed, err = geoindex.ParseZone(source); err != nil {
					return nil, err
				}
			}
			b.zones[id] = zone{source, z.parsed}
		}
	}
	b.Bytes = leastBytes + int64(count)*bytesEach
	b.room.Store(b.Bytes / 2)
	for i, old := 0, earlier.shops; i < count; i++ {
		s := &sent.Restaurants[i]
		for len(old) > 0 && old[0].ID < s.ID {
			old = old[1:]
		}
		if len(old) > 0 && old[0].Listing == s.Listing {
			b.shops[i] = old[0]
		} else {
			b.shops[i] = newShop(s.Listing)
		}
		z := b.zones[s.ID]
		b.traits[i] = trait{geoindex.PlaceOf(geoindex.Point(s.Location)), z.parsed, s.RadiusMeters, s.LeadSeconds, !s.Open, s.Orderable}
		b.Bytes += int64(4*len(z.source) + 2*len(s.Name))
	}
	return b, nil
}

func newShop(listing api.Listing) shop {
	const name = `,"etaMinutes":` // inside a restaurant's name, its quotes would be escaped
	padded := listing
	padded.ETAMinutes = 10
	text := api.AppendJSON(nil, padded)
	return shop{listing, text, bytes.Index(text, []byte(name)) + len(name)}
}

func (s *shop) appendTo(text []byte, minutes int) []byte {
	if minutes < 10 || minutes > 99 {
		return append(strconv.AppendInt(append(text, s.text[:s.eta]...), int64(minutes), 10), s.text[s.eta+2:]...)
	}
	eta := len(text) + s.eta
	text = append(text, s.text...)
	text[eta], text[eta+1] = byte('0'+minutes/10), byte('0'+minutes%10)
	return text
}

// rank sorts as a list does: open first, then the quickest, then by id.
type rank uint64

func (b *Board) rankOf(index int, meters int64) rank {
	t := &b.traits[index]
	r := rank(order.MinutesWith(t.leadSeconds, meters, &b.rules))<<32 | rank(index)
	if t.closed {
		r |= 1 << 63
	}
	return r
}

func (r rank) index() int   { return int(uint32(r)) }
func (r rank) minutes() int { return int(r << 1 >> 33) }

// AppendPage adds the first page for a point of the city, of up to api.UsualListings.
func (b *Board) AppendPage(text []byte, at geoindex.Point, limit int, orderable bool) []byte {
	place, ranks := geoindex.PlaceOf(at), make([]rank, 0, 512)
	for _, i := range b.shortlistFor(square{int32(math.Floor(at.Lat * squaresPerDegree)), int32(math.Floor(at.Lng * squaresPerDegree)), orderable}) {
		t := &b.traits[i]
		if meters := t.place.WholeMetersTo(&place); t.zone == nil && meters <= t.radiusMeters || t.zone != nil && t.zone.Contains(at) {
			ranks = append(ranks, b.rankOf(int(i), meters))
		}
	}
	ranks = least(ranks, limit+1)
	text = append(text, `{"restaurants":[`...)
	for i, r := range ranks[:min(len(ranks), limit)] {
		if i > 0 {
			text = append(text, ',')
		}
		text = b.shops[r.index()].appendTo(text, r.minutes())
	}
	if len(ranks) <= limit {
		return append(text, `],"nextCursor":null}`...)
	}
	next := ranks[limit]
	cursor := api.ListPlace{At: b.at, Present: true, Closed: b.traits[next.index()].closed, Minutes: next.minutes(), ID: b.shops[next.index()].ID}
	return append(append(append(text, `],"nextCursor":"`...), cursor.String()...), `"}`...)
}

// least sorts the first count of some ranks, which are in order of id. Minutes are few, so it counts them instead of comparing.
func least(ranks []rank, count int) []rank {
	var starts [257]int32
	if len(ranks) > cap(ranks)/2 || slices.ContainsFunc(ranks, func(r rank) bool { return r.minutes() >= 128 }) {
		slices.Sort(ranks)
		return ranks[:min(len(ranks), count)]
	}
	bucket := func(r rank) int { return r.minutes() | int(r>>63)<<7 }
	for _, r := range ranks {
		starts[bucket(r)+1]++
	}
	for i := range 256 {
		starts[i+1] += starts[i]
	}
	sorted := ranks[len(ranks) : 2*len(ranks)]
	for _, r := range ranks {
		sorted[starts[bucket(r)]] = r
		starts[bucket(r)]++
	}
	return sorted[:min(len(ranks), count)]
}
