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
	// callerCheckDelay is how long after an event a stream checks whether its caller has left.
	callerCheckDelay = 2 * time.Second
	comeBackLater    = "retry: 1000\n\n"
)

var errSilent = errors.New("a stream's heartbeats stopped")

// stream is one caller's server-sent events, carried from node to node.
type stream struct {
	running context.Context
	city    *city
	caller  net.Conn

	request  []byte // the head that the first node got, which takes far less memory than a fasthttp.Request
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

	policy := retryPolicy{
		retryFor:       r.timing.retryFor,
		attemptTimeout: r.timing.attemptTimeout,
		stillWanted:    func() bool { return r.server.Running.Err() == nil },
	}
	first, result := city.openUpstream(r.server.Running, policy, request, &ctx.Response)
	if first == nil {
		leave()
	}
	switch {
	case first != nil:
		s := &stream{running: r.server.Running, city: city, caller: ctx.Conn(), request: bytes.Clone(request.Header.Header())}
		head := r.completeHead(ctx, api.StreamHead, id)
		r.server.Streams.TakeOver(ctx, func(net.Conn) {
			defer leave()
			r.metrics.streams.Inc()
			defer r.metrics.streams.Dec()
			s.run(first, head)
		}, func() {
			leave()
			_ = first.conn.Close()
		})
	case result == answered:
		removeInternalHeaders(&ctx.Response.Header)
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

// completeHead adds the request id and CORS headers to the head of a reply that bypasses fasthttp.
func (r *Router) completeHead(ctx *fasthttp.RequestCtx, head, id string) string {
	head = strings.TrimSuffix(head, "\r\n") + api.HeaderRequestID + ": " + id + "\r\n"
	if origin := r.cities.Load().allowedOrigin(ctx); origin != "" {
		head += fasthttp.HeaderAccessControlAllowOrigin + ": " + origin + "\r\n"
	}
	return head + "\r\n"
}

// run relays the stream, and moves it to another node whenever one is lost, until the caller or the city is gone.
func (s *stream) run(from *upstream, head string) {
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
		timing.sleep(roundPause) // otherwise nodes that keep closing the stream would be asked in a tight loop
		from = s.resume(from.node, giveUpAt.Sub(timing.now()))
	}
}

// relay passes on whole messages until the node or the caller is lost, and closes the upstream.
func (s *stream) relay(from *upstream) {
	defer from.conn.Close()
	defer serve.CloseOnEnd(s.running, from.conn)()
	timing := s.city.timing
	var silence time.Duration
	for {
		text := from.messages.take()
		wait := timing.heartbeat + timing.heartbeat/8
		if bytes.Contains(text, []byte("data:")) {
			wait = min(wait, callerCheckDelay) // most callers leave just after an event
		}
		if !s.write(text) {
			return
		}
		_ = from.conn.SetReadDeadline(time.Now().Add(wait))
		if s.running.Err() != nil { // the new deadline may have undone the one that Close set
			return
		}
		err := from.messages.fill(from.conn)
		switch {
		case err == nil:
			silence = 0
		case !errors.Is(err, os.ErrDeadlineExceeded):
			s.write(from.messages.take()) // a last read may bring both data and the end
			return
		case silence+wait >= silentHeartbeats*timing.heartbeat:
			from.node.markDown(errSilent)
			return
		default:
			silence += wait
			s.gone = hasHungUp(s.caller)
			if silence >= timing.heartbeat {
				s.keepAlive()
			}
		}
	}
}

// hasHungUp peeks at the caller's socket, which saves the goroutine that a blocking read would need.
// A caller sends nothing after its request except to close the connection, so any input means that it has left.
func hasHungUp(caller net.Conn) (gone bool) {
	if secured, ok := caller.(interface{ NetConn() net.Conn }); ok {
		caller = secured.NetConn()
	}
	socket, err := caller.(syscall.Conn).SyscallConn()
	if err != nil {
		return true
	}
	err = socket.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		gone = !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EINTR)
	})
	return err != nil || gone
}

// resume opens the stream again from its position, or returns nil if it is over.
func (s *stream) resume(lost *node, retryFor time.Duration) *upstream {
	if retryFor <= 0 {
		return nil
	}
	request, reply := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(reply)
	head := bufio.NewReaderSize(bytes.NewReader(s.request), len(s.request))
	if err := request.Header.Read(head); err != nil {
		return nil
	}
	request.URI().DisablePathNormalizing = true
	if s.position != "" {
		request.Header.Set(api.HeaderLastEventID, s.position)
	}
	policy := retryPolicy{retryFor: retryFor, attemptTimeout: s.city.timing.attemptTimeout, skipOnce: lost, stillWanted: s.keepAlive}
	next, _ := s.city.openUpstream(s.running, policy, request, reply)
	return next
}

// keepAlive sends the caller a comment if a heartbeat is due, and reports whether the stream is still wanted.
func (s *stream) keepAlive() bool {
	if timing := s.city.timing; timing.now().Sub(s.wroteAt) >= timing.heartbeat/2 {
		s.write([]byte(keepAliveComment))
	}
	return !s.gone && s.running.Err() == nil
}

// write sends text to the caller, and reports whether the caller is still there.
func (s *stream) write(text []byte) bool {
	if len(text) > 0 && !s.gone {
		_ = s.caller.SetWriteDeadline(time.Now().Add(s.city.timing.callerTimeout))
		_, err := s.caller.Write(text)
		s.gone = err != nil
		s.wroteAt = s.city.timing.now()
	}
	return !s.gone
}
