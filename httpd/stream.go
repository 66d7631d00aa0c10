package httpd

import (
	"cmp"
	"net"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/view"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	streamWriteTimeout = 15 * time.Second
	// followInterval is how often a customer is told where their courier is.
	followInterval = 2 * time.Second
	// leaderCheckInterval is how often a node checks that it knows a leader. A node that knows none may be cut off, and
	// its streams would look healthy while they miss events. It ends them, so that they move to another node.
	leaderCheckInterval = 2 * time.Second
)

func init() {
	handle(api.StreamOrder, streamOrder)
	handle(api.StreamRestaurant, streamRestaurant)
	handle(api.StreamCourier, streamCourier)
}

func streamOrder(c *call, _ api.None) (api.None, error) {
	o, err := readReplica(c, c.visibleOrder)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, c.openStream(state.Topic{Order: o.ID()})
}

func streamRestaurant(c *call, _ api.None) (api.None, error) {
	return api.None{}, c.streamParty(order.Restaurant)
}

func streamCourier(c *call, _ api.None) (api.None, error) {
	return api.None{}, c.streamParty(order.Courier)
}

func (c *call) streamParty(role order.Role) error {
	party, err := c.authorisedParty(role)
	if err != nil {
		return err
	}
	topic, err := readReplica(c, func(v view.Viewer) (state.Topic, error) {
		return state.Topic{Party: party}, v.State.CheckParty(party)
	})
	if err != nil {
		return err
	}
	return c.openStream(topic)
}

// stream sends a topic's events to one caller. It holds a position and no queue, so a slow caller costs no memory.
// It has a goroutine only while it has something to do.
type stream struct {
	*Server
	caller auth.Caller
	topic  state.Topic
	view.Position
	lastSent liveState

	conn net.Conn
	// wakes counts the wake-ups that have not been handled yet. While it is above 0 a goroutine is working on the
	// stream. It stays above 0 once the stream has ended, so that the stream is never scheduled again.
	wakes   atomic.Int32
	ending  atomic.Bool
	timer   *time.Timer
	wroteAt time.Time
	release func()
}

func (c *call) openStream(topic state.Topic) error {
	position, err := c.resumePosition()
	if err != nil {
		return err
	}
	s := &stream{Server: c.Server, caller: c.caller, topic: topic, Position: position}
	c.Streams.Adopt(c.http, s.start, func() {})
	return nil
}

// resumePosition reads the position from which the caller wants to resume. It is the zero Position for a new stream.
func (c *call) resumePosition() (view.Position, error) {
	field := api.HeaderLastEventID
	text := string(c.http.Request.Header.Peek(field))
	if text == "" {
		field = api.QueryLastEventID
		text = c.query(field)
	}
	if text == "" {
		return view.Position{}, nil
	}
	seq, notified, _ := strings.Cut(text, "+")
	after, seqErr := strconv.ParseUint(seq, 10, 64)
	count, countErr := strconv.ParseUint(cmp.Or(notified, "0"), 10, 31)
	if seqErr != nil || countErr != nil {
		return view.Position{}, refusal.New(refusal.InvalidRequest, "%s: must be the id of an event, not %.40q", field, text)
	}
	return view.Position{After: after, Notified: int(count), Resumed: true}, nil
}

func (s *stream) start(conn net.Conn, ended func()) {
	s.wakes.Store(1)
	s.conn = conn
	s.timer = time.AfterFunc(api.StreamHeartbeat, s.wake)
	s.metrics.streams.Inc()
	s.streams.Store(s, nil)
	stopWatching := s.node.Watch(s.topic, s.wake)
	s.release = func() {
		stopWatching()
		s.timer.Stop()
		s.streams.Delete(s)
		s.metrics.streams.Dec()
		_ = conn.Close()
		ended()
	}
	s.schedule()
}

func (s *stream) wake() {
	pending := s.wakes.Add(1)
	if pending == 1 {
		s.schedule()
	}
}

// schedule hands the stream to a worker. It prefers one that has just finished with another stream, because growing a
// new goroutine's stack costs as much as the work itself.
func (s *stream) schedule() {
	select {
	case s.woken <- s:
	default:
		go s.runStreamWorker(s)
	}
}

// runStreamWorker serves one stream, and then waits for further ones unless enough workers are idle already.
func (s *Server) runStreamWorker(next *stream) {
	const maxIdleWorkers = 16
	for {
		next.handleWakes()
		idle := s.idleWorkers.Add(1)
		if idle > maxIdleWorkers {
			s.idleWorkers.Add(-1)
			return
		}
		select {
		case next = <-s.woken:
			s.idleWorkers.Add(-1)
		case <-s.Running.Done():
			return
		}
	}
}

func (s *stream) end() {
	s.ending.Store(true)
	_ = s.conn.SetWriteDeadline(time.Now())
	s.wake()
}

// handleWakes sends until no wake-up is pending, including any that arrive meanwhile.
func (s *stream) handleWakes() {
	pending := s.wakes.Load()
	for pending > 0 {
		if !s.sendNew() {
			s.release()
			return
		}
		pending = s.wakes.Add(-pending)
	}
}

// sendNew sends whatever is new, and reports whether the stream goes on.
func (s *stream) sendNew() (goesOn bool) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a stream panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	var text []byte
	tokenLife := s.caller.ExpiresAt.Sub(s.node.Clock.Now())
	if s.wroteAt.IsZero() {
		text = []byte(api.StreamHead)
	} else if tokenLife < 0 || s.checkAccess(&s.caller) != nil {
		return false
	}
	silence := time.Since(s.wroteAt)
	text = s.appendNews(text)
	text = s.appendLive(text)
	if silence >= api.StreamHeartbeat {
		text = appendMark(text, s.Position)
	}
	if s.ending.Load() || s.Running.Err() != nil || s.hasFailed() {
		return false
	}
	if len(text) > 0 {
		if !send(s.conn, text) {
			return false
		}
		s.wroteAt = time.Now()
		silence = 0
	}
	wait := min(api.StreamHeartbeat-silence, tokenLife+time.Millisecond)
	if s.lastSent.followsCourier {
		wait = min(wait, followInterval)
	}
	s.timer.Reset(wait)
	return true
}

// endStreamsWhenCutOff ends every stream whenever two checks in a row find no leader, and when the server stops.
func (s *Server) endStreamsWhenCutOff() {
	checks := time.NewTicker(leaderCheckInterval)
	defer checks.Stop()
	checksWithoutLeader := 0
	for {
		select {
		case <-checks.C:
		case <-s.Running.Done():
			s.endStreams()
			return
		}
		if s.node.Leader().ID != "" {
			checksWithoutLeader = 0
			continue
		}
		checksWithoutLeader++
		if checksWithoutLeader >= 2 {
			checksWithoutLeader = 0
			s.endStreams()
		}
	}
}

func (s *Server) endStreams() {
	for open := range s.streams.Range {
		open.(*stream).end()
	}
}

// send writes to a connection that has been taken over from the server, and reports whether that succeeded.
func send(conn net.Conn, text []byte) bool {
	_ = conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	_, err := conn.Write(text)
	return err == nil
}
