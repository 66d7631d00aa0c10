// Package osrmtest is a stand-in for OSRM's table service, for tests. It is
// written from OSRM's documentation, and its roads are straight lines.
package osrmtest

import (
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/geoindex"
)

// Server listens on loopback. Its methods may be called while it serves.
type Server struct {
	URL string

	mu       sync.Mutex
	world    world
	resume   chan struct{} // not nil while slow
	requests []Request
	arrived  chan struct{}
}

// Request is a well-formed request for a table.
type Request struct {
	Sources, Destinations []geoindex.Point
}

type world struct {
	metersPerSecond, northbound float64
	down, nulls                 bool
	offRoad                     []geoindex.Point
	maxTableSize                int
}

type reply struct {
	Code      string       `json:"code"`
	Durations [][]*float64 `json:"durations,omitempty"`
}

// New starts a server, which stops when the test ends.
func New(t testing.TB, metersPerSecond float64) *Server {
	s := &Server{
		world:   world{metersPerSecond: metersPerSecond, northbound: 1, maxTableSize: 100},
		arrived: make(chan struct{}, 1),
	}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	t.Cleanup(func() {
		s.SetSlow(false)
		server.Close()
	})
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// SetSpeed changes the speed of every trip.
func (s *Server) SetSpeed(metersPerSecond float64) {
	s.locked(func() { s.world.metersPerSecond = metersPerSecond })
}

// SetNorthbound multiplies the time of trips that head north, so that the way back differs.
func (s *Server) SetNorthbound(factor float64) { s.locked(func() { s.world.northbound = factor }) }

// SetDown makes every reply a 503.
func (s *Server) SetDown(down bool) { s.locked(func() { s.world.down = down }) }

// SetNulls makes every pair unreachable: null, inside an Ok reply.
func (s *Server) SetNulls(nulls bool) { s.locked(func() { s.world.nulls = nulls }) }

// SetOffRoad names the points that cannot snap. One of them fails a whole table
// with NoSegment, but only if the request has radiuses.
func (s *Server) SetOffRoad(points ...geoindex.Point) { s.locked(func() { s.world.offRoad = points }) }

// SetMaxTableSize is --max-table-size, whose square limits sources times destinations.
func (s *Server) SetMaxTableSize(size int) { s.locked(func() { s.world.maxTableSize = size }) }

// SetSlow holds every reply until it is switched off, or the client gives up.
func (s *Server) SetSlow(slow bool) {
	s.locked(func() {
		if slow && s.resume == nil {
			s.resume = make(chan struct{})
		} else if !slow && s.resume != nil {
			close(s.resume)
			s.resume = nil
		}
	})
}

// Requests returns the requests so far, answered or not, oldest first.
func (s *Server) Requests() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return requests
}

// Arrived yields once if any requests have come since it was last read.
func (s *Server) Arrived() <-chan struct{} { return s.arrived }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request, snaps, code := parse(r.URL)
	if code != "" {
		write(w, reply{Code: code})
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	state, resume := s.world, s.resume
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	if resume != nil {
		select {
		case <-resume:
		case <-r.Context().Done():
			return
		}
	}
	if state.down {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	write(w, state.table(request, snaps))
}

func write(w http.ResponseWriter, r reply) {
	w.Header().Set("Content-Type", "application/json")
	if r.Code != "Ok" {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.MarshalWrite(w, r) // the client may have gone
}

func (w world) table(request Request, snaps bool) reply {
	if len(request.Sources)*len(request.Destinations) > w.maxTableSize*w.maxTableSize {
		return reply{Code: "TooBig"}
	}
	if snaps && slices.ContainsFunc(slices.Concat(request.Sources, request.Destinations), w.isOffRoad) {
		return reply{Code: "NoSegment"}
	}
	durations := make([][]*float64, len(request.Sources))
	for i, from := range request.Sources {
		for _, to := range request.Destinations {
			durations[i] = append(durations[i], w.seconds(from, to))
		}
	}
	return reply{Code: "Ok", Durations: durations}
}

// isOffRoad allows a metre, as coordinates are rounded on the way.
func (w world) isOffRoad(p geoindex.Point) bool {
	return slices.ContainsFunc(w.offRoad, func(off geoindex.Point) bool { return geoindex.Meters(p, off) < 1 })
}

func (w world) seconds(from, to geoindex.Point) *float64 {
	if w.nulls {
		return nil
	}
	seconds := geoindex.Meters(from, to) / w.metersPerSecond
	if to.Lat > from.Lat {
		seconds *= w.northbound
	}
	return new(math.Round(seconds*10) / 10)
}

// parse returns a request and whether it limits snapping, or else OSRM's code for its fault.
func parse(u *url.URL) (request Request, snaps bool, code string) {
	path := strings.Split(u.Path, "/")
	if len(path) != 5 || path[1] != "table" || path[2] != "v1" {
		return Request{}, false, "InvalidUrl"
	}
	var points []geoindex.Point
	for pair := range strings.SplitSeq(path[4], ";") {
		lngText, latText, _ := strings.Cut(pair, ",")
		lng, lngErr := strconv.ParseFloat(lngText, 64)
		lat, latErr := strconv.ParseFloat(latText, 64)
		p := geoindex.Point{Lat: lat, Lng: lng}
		if lngErr != nil || latErr != nil || p.Check() != nil {
			return Request{}, false, "InvalidValue"
		}
		points = append(points, p)
	}
	request = Request{Sources: points, Destinations: points}
	// URL.Query would drop every parameter that has a semicolon.
	for option := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(option, "=")
		values := strings.Split(value, ";")
		ok := option == ""
		switch name {
		case "sources":
			request.Sources, ok = pick(points, values)
		case "destinations":
			request.Destinations, ok = pick(points, values)
		case "radiuses":
			snaps, ok = true, len(values) == len(points)
		}
		if !ok {
			return Request{}, false, "InvalidOptions"
		}
	}
	return request, snaps, ""
}

func pick(points []geoindex.Point, indexes []string) (picked []geoindex.Point, ok bool) {
	for _, text := range indexes {
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(points) {
			return nil, false
		}
		picked = append(picked, points[i])
	}
	return picked, true
}
