package httpd

import (
	"cmp"
	"fmt"
	"net"
	"runtime/debug"
	"strconv"
	"strings"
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
		seq, notified, _ := strings.Cut(text, "+")
		after, seqErr := strconv.ParseUint(seq, 10, 64)
		count, countErr := strconv.ParseUint(cmp.Or(notified, "0"), 10, 31)
		if seqErr != nil || countErr != nil {
			return refusal.New(refusal.InvalidRequest, "%s: must be the id of an event, not %.40q", field, text)
		}
		s.Position = view.Position{After: after, Notified: int(count), Resumed: true}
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
		if s.node.WallClock().After(s.caller.ExpiresAt) || s.checkAccess(&s.caller) != nil {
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
	notifications := news.Notifications
	for i := range news.Events {
		for ; len(notifications) > 0 && notifications[0].Position.After < news.Events[i].Seq; notifications = notifications[1:] {
			text = appendNotification(text, notifications[0])
		}
		// After a reload some are repeats, and must not move the caller's position back.
		if seq := news.Events[i].Seq; seq > s.After {
			text = fmt.Appendf(text, "id: %d\n", seq)
		}
		text = fmt.Appendf(text, "data: %s\n\n", serve.Encode(&news.Events[i]))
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
