package httpd

import (
	"fmt"
	"net"
	"runtime/debug"
	"strconv"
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
	// A node that knows no leader may be cut off, and its streams would look healthy while
	// they miss events. After this many heartbeats it ends them, so that they move elsewhere.
	maxLeaderlessBeats = 2
)

func streamOrder(c *call) (any, error) {
	found, err := c.readReplica(c.ofOrder(func(_ view.Viewer, o *order.Order) any { return o.ID() }))
	if err != nil {
		return nil, err
	}
	return nil, c.openStream(raftfsm.Topic{Order: found.(order.ID)})
}

func streamKitchen(c *call) (any, error) { return nil, c.streamParty(order.Restaurant) }
func streamCourier(c *call) (any, error) { return nil, c.streamParty(order.Courier) }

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
// slow caller costs no memory.
type stream struct {
	*Server
	caller auth.Caller
	topic  raftfsm.Topic
	view.Position
	told live
}

func (c *call) openStream(topic raftfsm.Topic) error {
	s := &stream{Server: c.Server, caller: c.caller, topic: topic}
	field, text := api.HeaderLastEventID, string(c.http.Request.Header.Peek(api.HeaderLastEventID))
	if text == "" {
		field, text = api.QueryLastEventID, c.query(api.QueryLastEventID)
	}
	if text != "" {
		after, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return refusal.New(refusal.InvalidRequest, "%s: must be the id of an event, not %.40q", field, text)
		}
		s.Position = view.Position{After: after, Resumed: true}
	}
	c.Streams.TakeOver(c.http, s.run, func() {})
	return nil
}

func (s *stream) run(conn net.Conn) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a stream panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	s.metrics.streams.Inc()
	defer s.metrics.streams.Dec()
	defer serve.CloseOnEnd(s.Running, conn)()
	changed, stop := s.node.Watch(s.topic)
	defer stop()
	heartbeat := time.NewTicker(api.StreamHeartbeat)
	defer heartbeat.Stop()

	text := s.appendMark(s.appendLive(s.appendNews([]byte(api.StreamHead))))
	for leaderless := 0; !s.hasFailed() && send(conn, text) && leaderless < maxLeaderlessBeats; {
		select {
		case <-changed:
			text = s.appendLive(s.appendNews(nil))
		case <-heartbeat.C:
			text = s.appendMark(s.appendLive(nil))
			if leaderless++; s.node.Leader().ID != "" {
				leaderless = 0
			}
		case <-s.Running.Done():
			return
		}
		if s.node.WallClock().After(s.caller.ExpiresAt) {
			return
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
	for i := range news.Events {
		// After a reload some are repeats, and must not move the caller's position back.
		if seq := news.Events[i].Seq; seq > s.After {
			text = fmt.Appendf(text, "id: %d\n", seq)
		}
		text = fmt.Appendf(text, "data: %s\n\n", serve.Encode(&news.Events[i]))
	}
	s.Position = news.Next
	return text
}

func (s *stream) appendMark(text []byte) []byte {
	return append(strconv.AppendUint(append(text, api.StreamMark...), s.After, 10), "\n\n"...)
}

func send(conn net.Conn, text []byte) bool {
	_ = conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	_, err := conn.Write(text)
	return err == nil
}
