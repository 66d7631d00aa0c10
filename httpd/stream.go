package httpd

import (
	"cmp"
	"fmt"
	"net"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	streamWriteTimeout = 15 * time.Second
	// followInterval is how often a customer is told where their courier is.
	followInterval = 2 * time.Second
	// A node that knows no leader may be cut off, and its streams would look healthy while
	// they miss events. After two looks this far apart it ends them, so that they move elsewhere.
	leaderInterval = 2 * time.Second
)

func streamOrder(c *call) (any, error) {
	found, err := c.readReplica(c.ofOrder(func(_ view.Viewer, o *order.Order) any { return o.ID() }))
	if err != nil {
		return nil, err
	}
	return nil, c.openStream(raftfsm.Topic{Order: found.(order.ID)})
}

func streamRestaurant(c *call) (any, error) { return nil, c.streamParty(order.Restaurant) }
func streamCourier(c *call) (any, error)    { return nil, c.streamParty(order.Courier) }

func (c *call) streamParty(role order.Role) error {
	party, err := c.party(role)
	if err != nil {
		return err
	}
	_, err = c.readReplica(func(v view.Viewer) (any, error) { return nil, v.State.CheckParty(party) })
	if err != nil {
		return err
	}
	return c.openStream(raftfsm.Topic{Party: party})
}

// stream sends a topic's events to one caller. It holds a position and no queue, so a
// slow caller costs no memory, and has a goroutine only while it has something to do.
type stream struct {
	*Server
	caller auth.Caller
	topic  raftfsm.Topic
	view.Position
	told live

	conn    net.Conn
	wakes   atomic.Int32 // that have yet to be seen to; for good above 0 once it has ended
	ending  atomic.Bool
	timer   *time.Timer
	wroteAt time.Time
	release func()
}

func (c *call) openStream(topic raftfsm.Topic) error {
	s := &stream{Server: c.Server, caller: c.caller, topic: topic}
	field, text := api.HeaderLastEventID, string(c.http.Request.Header.Peek(api.HeaderLastEventID))
	if text == "" {
		field, text = api.QueryLastEventID, c.query(api.QueryLastEventID)
	}
	if text != "" {
		seq, notified, _ := strings.Cut(text, "+")
		after, seqErr := strconv.ParseUint(seq, 10, 64)
		count, countErr := strconv.ParseUint(cmp.Or(notified, "0"), 10, 31)
		if seqErr != nil || countErr != nil {
			return refusal.New(refusal.InvalidRequest, "%s: must be the id of an event, not %.40q", field, text)
		}
		s.Position = view.Position{After: after, Notified: int(count), Resumed: true}
	}
	c.Streams.Adopt(c.http, s.start, func() {})
	return nil
}

func (s *stream) start(conn net.Conn, ended func()) {
	s.wakes.Store(1)
	s.conn, s.timer = conn, time.AfterFunc(api.StreamHeartbeat, s.wake)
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
	if s.wakes.Add(1) == 1 {
		s.schedule()
	}
}

// schedule prefers a goroutine that has just finished with another stream, since growing a new one's stack costs as much as the work.
func (s *stream) schedule() {
	const mostSpare = 16
	select {
	case s.woken <- s:
	default:
		go func(server *Server, next *stream) {
			for next.keepUp(); server.spare.Add(1) <= mostSpare; next.keepUp() {
				select {
				case next = <-server.woken:
					server.spare.Add(-1)
				case <-server.Running.Done():
					return
				}
			}
			server.spare.Add(-1)
		}(s.Server, s)
	}
}

func (s *stream) end() {
	s.ending.Store(true)
	_ = s.conn.SetWriteDeadline(time.Now())
	s.wake()
}

func (s *stream) keepUp() {
	for seen := s.wakes.Load(); seen > 0; seen = s.wakes.Add(-seen) {
		if !s.step() {
			s.release()
			return
		}
	}
}

// step sends whatever is new, and tells whether the stream goes on.
func (s *stream) step() (goesOn bool) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a stream panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	var text []byte
	left := s.caller.ExpiresAt.Sub(s.node.WallClock())
	if s.wroteAt.IsZero() {
		text = []byte(api.StreamHead)
	} else if left < 0 || s.checkAccess(&s.caller) != nil {
		return false
	}
	silence := time.Since(s.wroteAt)
	if text = s.appendLive(s.appendNews(text)); silence >= api.StreamHeartbeat {
		text = s.appendMark(text)
	}
	if s.ending.Load() || s.Running.Err() != nil || s.hasFailed() || len(text) > 0 && !send(s.conn, text) {
		return false
	} else if len(text) > 0 {
		s.wroteAt, silence = time.Now(), 0
	}
	wait := min(api.StreamHeartbeat-silence, left+time.Millisecond)
	if s.told.follows {
		wait = min(wait, followInterval)
	}
	s.timer.Reset(wait)
	return true
}

// endStreamsWhenCutOff also ends them when the server stops.
func (s *Server) endStreamsWhenCutOff() {
	looks := time.NewTicker(leaderInterval)
	defer looks.Stop()
	for leaderless := 0; s.Running.Err() == nil; {
		select {
		case <-looks.C:
		case <-s.Running.Done():
		}
		if leaderless++; s.Running.Err() == nil && s.node.Leader().ID != "" {
			leaderless = 0
		}
		if leaderless >= 2 || s.Running.Err() != nil {
			leaderless = 0
			for open := range s.streams.Range {
				open.(*stream).end()
			}
		}
	}
}

func (s *stream) appendNews(text []byte) []byte {
	var news view.News
	now := s.node.Now()
	s.node.View(func(state *raftfsm.State) {
		news = view.Viewer{State: state, Actor: s.caller.Actor, Now: now}.News(s.topic, s.Position)
	})
	if news.Skipped {
		text = append(text, "event: reload\ndata: {}\n\n"...)
	}
	notifications := news.Notifications
	for i := range news.Events {
		for ; len(notifications) > 0 && notifications[0].Position.After < news.Events[i].Seq; notifications = notifications[1:] {
			text = appendNotification(text, notifications[0])
		}
		// After a reload some are repeats, and must not move the caller's position back.
		if seq := news.Events[i].Seq; seq > s.After {
			text = fmt.Appendf(text, "id: %d\n", seq)
		}
		text = append(api.AppendJSON(append(text, "data: "...), &news.Events[i]), "\n\n"...)
	}
	for _, notification := range notifications {
		text = appendNotification(text, notification)
	}
	s.Position = news.Next
	return text
}

// appendNotification has its mark inside the message, so that a router which resumes from there neither loses nor repeats it.
func appendNotification(text []byte, placed view.Placed) []byte {
	text = fmt.Appendf(text, "event: notification\ndata: %s\n", serve.Encode(placed.Notification))
	return append(appendPosition(text, placed.Position), '\n')
}

func appendPosition(text []byte, at view.Position) []byte {
	if text = strconv.AppendUint(append(text, api.StreamMark...), at.After, 10); at.Notified > 0 {
		text = strconv.AppendInt(append(text, '+'), int64(at.Notified), 10)
	}
	return append(text, '\n')
}

func (s *stream) appendMark(text []byte) []byte {
	return append(appendPosition(text, s.Position), '\n')
}

func send(conn net.Conn, text []byte) bool {
	_ = conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	_, err := conn.Write(text)
	return err == nil
}
