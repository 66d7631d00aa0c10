// Package board lists the restaurants that deliver to a point. It works from a board, which is a snapshot
// of all of a city's restaurants, and produces the same bytes that a node would have at that moment.
package board

import (
	"bytes"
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
	// The map is cut into squares of about 900 m. Each has a shortlist of the restaurants that can be on
	// the first page for some point in it.
	squaresPerDegree = 128

	// A board's memory is estimated as minBytes plus bytesPerRestaurant for each restaurant.
	// Half of that is set aside for shortlists.
	bytesPerRestaurant = 1024
	minBytes           = 1 << 20
)

// Board is a snapshot of a city's restaurants. Only its cache of shortlists changes, and it is safe for concurrent use.
type Board struct {
	Bytes       int64 // an upper estimate of its memory
	ZonesDigest string

	at      logtime.Time
	rules   rules.Rules
	shops   []shop       // sorted by id
	ranking []rankFields // in the same order as shops
	zones   map[string]zone

	shortlists sync.Map     // of []int32, by square
	freeBytes  atomic.Int64 // what is left for shortlists
}

// shop is a restaurant's listing, encoded in advance so that a page only has to fill in the ETA.
type shop struct {
	api.Listing
	text      []byte // the listing's JSON, with a placeholder ETA of two digits
	etaOffset int    // where the placeholder is in text
}

// rankFields holds the fields that ranking reads. They are kept apart from shop so that they fit the processor's cache.
type rankFields struct {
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

// New builds a board from what a node sent. It reuses the zones and listings of earlier that have not changed.
func New(sent *api.Board, earlier *Board) (*Board, error) {
	count := len(sent.Restaurants)
	b := &Board{
		ZonesDigest: sent.ZonesDigest,
		at:          sent.At,
		rules:       sent.Rules,
		zones:       earlier.zones,
		shops:       make([]shop, count),
		ranking:     make([]rankFields, count),
	}
	if sent.ZonesDigest != earlier.ZonesDigest {
		zones, err := parseZones(sent.Zones, earlier.zones)
		if err != nil {
			return nil, err
		}
		b.zones = zones
	}
	b.Bytes = minBytes + int64(count)*bytesPerRestaurant
	b.freeBytes.Store(b.Bytes / 2)
	old := earlier.shops
	for i := range count {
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
		b.ranking[i] = rankFields{
			place:        geoindex.PlaceOf(geoindex.Point(s.Location)),
			zone:         z.parsed,
			radiusMeters: s.RadiusMeters,
			leadSeconds:  s.LeadSeconds,
			closed:       !s.Open,
			orderable:    s.Orderable,
		}
		b.Bytes += int64(4*len(z.source) + 2*len(s.Name) + 2*len(s.ImageURL))
	}
	return b, nil
}

// parseZones parses each restaurant's zone, unless earlier has the same one already.
func parseZones(sources map[string][]byte, earlier map[string]zone) (map[string]zone, error) {
	zones := make(map[string]zone, len(sources))
	for id, source := range sources {
		parsed := earlier[id].parsed
		if !bytes.Equal(earlier[id].source, source) {
			var err error
			parsed, err = geoindex.ParseZone(source)
			if err != nil {
				return nil, err
			}
		}
		zones[id] = zone{source: source, parsed: parsed}
	}
	return zones, nil
}

func newShop(listing api.Listing) shop {
	const name = `,"etaMinutes":` // a restaurant's name cannot match this, because its quotes would be escaped
	padded := listing
	padded.ETAMinutes = 10
	text := api.AppendJSON(nil, padded)
	return shop{Listing: listing, text: text, etaOffset: bytes.Index(text, []byte(name)) + len(name)}
}

func (s *shop) appendTo(text []byte, minutes int) []byte {
	if minutes < 10 || minutes > 99 {
		text = append(text, s.text[:s.etaOffset]...)
		text = strconv.AppendInt(text, int64(minutes), 10)
		return append(text, s.text[s.etaOffset+2:]...)
	}
	eta := len(text) + s.etaOffset
	text = append(text, s.text...)
	text[eta], text[eta+1] = byte('0'+minutes/10), byte('0'+minutes%10)
	return text
}

// rank packs a restaurant's place in a list into one number: open ones first, then the quickest, then by id.
// The top bit is set if it is closed, the next 31 bits are its ETA in minutes, and the low 32 are its index.
type rank uint64

func (b *Board) rankOf(index int, meters int64) rank {
	t := &b.ranking[index]
	r := rank(order.MinutesWith(t.leadSeconds, meters, &b.rules))<<32 | rank(index)
	if t.closed {
		r |= 1 << 63
	}
	return r
}

func (r rank) index() int   { return int(uint32(r)) }
func (r rank) minutes() int { return int(r << 1 >> 33) }

// AppendPage appends the JSON of the first page of restaurants for a point in the city.
// The limit must not exceed api.UsualListings.
func (b *Board) AppendPage(text []byte, at geoindex.Point, limit int, orderable bool) []byte {
	place := geoindex.PlaceOf(at)
	ranks := make([]rank, 0, 512)
	for _, i := range b.shortlistFor(squareAround(at, orderable)) {
		t := &b.ranking[i]
		meters := t.place.WholeMetersTo(&place)
		delivers := meters <= t.radiusMeters
		if t.zone != nil {
			delivers = t.zone.Contains(at)
		}
		if delivers {
			ranks = append(ranks, b.rankOf(int(i), meters))
		}
	}
	ranks = lowest(ranks, limit+1)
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
	cursor := api.BrowseCursor{
		At:      b.at,
		Present: true,
		Closed:  b.ranking[next.index()].closed,
		Minutes: next.minutes(),
		ID:      b.shops[next.index()].ID,
	}
	text = append(text, `],"nextCursor":"`...)
	text = append(text, cursor.String()...)
	return append(text, `"}`...)
}

// lowest returns the count lowest ranks, sorted. The ranks must be in order of id. ETAs take few distinct
// values, so it uses a counting sort if they are all under 128 minutes and the slice has room for a copy.
func lowest(ranks []rank, count int) []rank {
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
