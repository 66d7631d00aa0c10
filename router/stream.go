package router

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

const (
	keepAliveComment = ":\n\n"
	// callerInterval is how long after an event a stream looks whether its caller has left.
	callerInterval = 2 * time.Second
	comeBackLater  = "retry: 1000\n\n"
)

var errSilent = errors.New("a stream's heartbeats stopped")

// stream is one caller's server-sent events, carried from node to node.
type stream struct {
	running context.Context
	city    *city
	caller  net.Conn

	request  []byte // as the first node got it; far smaller than a fasthttp.Request
	position string // the last id or mark that the caller was sent

	wroteAt time.Time
	gone    bool // a write to the caller failed
}

// openStream takes over the caller's connection once a node has agreed to stream.
func (r *Router) openStream(ctx *fasthttp.RequestCtx, route *api.Route, city *city, id string) {
	leave, err := r.limiter.openStream(ctx, route, r.verifier)
	if err != nil {
		serve.Refuse(ctx, err)
		return
	}
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, ctx, []byte(id))

	terms := search{
		retryFor:       r.timing.retryFor,
		attemptTimeout: r.timing.attemptTimeout,
		wanted:         func() bool { return r.front.Running.Err() == nil },
	}
	first, result := city.openFeed(r.front.Running, terms, request, &ctx.Response)
	if first == nil {
		leave()
	}
	switch {
	case first != nil:
		s := &stream{running: r.front.Running, city: city, caller: ctx.Conn(), request: bytes.Clone(request.Header.Header())}
		head := r.completeHead(ctx, api.StreamHead, id)
		r.front.Streams.TakeOver(ctx, func(net.Conn) {
			defer leave()
			r.metrics.streams.Inc()
			defer r.metrics.streams.Dec()
			s.run(first, head)
		}, func() {
			leave()
			_ = first.conn.Close()
		})
	case result == answered:
		holdBack(&ctx.Response.Header)
	case bytes.Contains(ctx.Request.Header.Peek(fasthttp.HeaderAccept), []byte(eventStreamType)):
		// An EventSource gives up for good on a 503, but comes back after a stream ends.
		ctx.Response.Reset()
		ctx.SetContentType(eventStreamType)
		ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
		ctx.SetBodyString(comeBackLater)
		ctx.SetConnectionClose()
	default:
		refuseUnavailable(ctx, city)
	}
}

// completeHead adds the headers of any reply to one that is written by hand.
func (r *Router) completeHead(ctx *fasthttp.RequestCtx, head, id string) string {
	head = strings.TrimSuffix(head, "\r\n") + api.HeaderRequestID + ": " + id + "\r\n"
	if origin := r.cities.Load().allowedOrigin(ctx); origin != "" {
		head += fasthttp.HeaderAccessControlAllowOrigin + ": " + origin + "\r\n"
	}
	return head + "\r\n"
}

func (s *stream) run(from *feed, head string) {
	defer serve.CloseOnEnd(s.running, s.caller)()
	timing := s.city.timing

	s.write([]byte(head))
	var giveUpAt time.Time
	for from != nil {
		s.relay(from)
		// A node that opens a stream and drops it at once has not brought the city back.
		if from.messages.position != "" || giveUpAt.IsZero() {
			giveUpAt = timing.now().Add(timing.retryFor)
		}
		s.position = cmp.Or(from.messages.position, s.position)
		from.messages = messageReader{}
		if !s.keepAlive() {
			return
		}
		timing.sleep(roundPause) // or nodes that keep closing the stream would be asked in a tight loop
		from = s.resume(from.node, giveUpAt.Sub(timing.now()))
	}
}

// relay passes on whole messages until the node or the caller is lost, and closes the feed.
func (s *stream) relay(from *feed) {
	defer from.conn.Close()
	defer serve.CloseOnEnd(s.running, from.conn)()
	timing := s.city.timing
	for silence := time.Duration(0); ; {
		// Most callers leave just after an event.
		text, look := from.messages.take(), timing.heartbeat+timing.heartbeat/8
		if bytes.Contains(text, []byte("data:")) {
			look = min(look, callerInterval)
		}
		if !s.write(text) {
			return
		}
		_ = from.conn.SetReadDeadline(time.Now().Add(look))
		if s.running.Err() != nil { // or that would have undone its closing
			return
		}
		switch err := from.messages.fill(from.conn); {
		case err == nil:
			silence = 0
		case !errors.Is(err, os.ErrDeadlineExceeded):
			s.write(from.messages.take()) // a last read may bring both data and the end
			return
		case silence+look >= silentHeartbeats*timing.heartbeat:
			from.node.markDown(errSilent)
			return
		default:
			if silence, s.gone = silence+look, hasHungUp(s.caller); silence >= timing.heartbeat {
				s.keepAlive()
			}
		}
	}
}

// hasHungUp does without the goroutine that waiting for it would take. A caller has nothing more to say, so whatever comes is a farewell.
func hasHungUp(caller net.Conn) (gone bool) {
	if secured, is := caller.(interface{ NetConn() net.Conn }); is {
		caller = secured.NetConn()
	}
	socket, err := caller.(syscall.Conn).SyscallConn()
	return err != nil || socket.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		gone = !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EINTR)
	}) != nil || gone
}

// resume opens the stream again from its position, or returns nil if it is over.
func (s *stream) resume(lost *node, retryFor time.Duration) *feed {
	if retryFor <= 0 {
		return nil
	}
	request, reply := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(reply)
	if request.Header.Read(bufio.NewReaderSize(bytes.NewReader(s.request), len(s.request))) != nil {
		return nil
	}
	request.URI().DisablePathNormalizing = true
	if s.position != "" {
		request.Header.Set(api.HeaderLastEventID, s.position)
	}
	terms := search{retryFor: retryFor, attemptTimeout: s.city.timing.attemptTimeout, skipOnce: lost, wanted: s.keepAlive}
	next, _ := s.city.openFeed(s.running, terms, request, reply)
	return next
}

// keepAlive stands in for the node's heartbeat, and tells whether the stream is still wanted.
func (s *stream) keepAlive() bool {
	if timing := s.city.timing; timing.now().Sub(s.wroteAt) >= timing.heartbeat/2 {
		s.write([]byte(keepAliveComment))
	}
	return !s.gone && s.running.Err() == nil
}

// write tells whether the caller is still there.
func (s *stream) write(text []byte) bool {
	if len(text) > 0 && !s.gone {
		_ = s.caller.SetWriteDeadline(time.Now().Add(s.city.timing.callerTimeout))
		_, err := s.caller.Write(text)
		s.gone, s.wroteAt = err != nil, s.city.timing.now()
	}
	return !s.gone
}
