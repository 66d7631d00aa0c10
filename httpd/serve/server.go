// Package serve is the HTTP plumbing that nodes and routers share, so that both apply
// the same limits and give the same problems.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// IdleTimeout is how long a server keeps an unused connection. A client that pools
// connections must drop them sooner.
const IdleTimeout = 2 * time.Minute

// maxHeaderBytes bounds an app's request line and headers.
const maxHeaderBytes = 8 << 10

// NewMux returns a route table that answers an unknown path or method with a problem.
func NewMux() *router.Router {
	mux := router.New()
	mux.RedirectTrailingSlash = false
	mux.RedirectFixedPath = false
	mux.HandleOPTIONS = false
	mux.NotFound = func(ctx *fasthttp.RequestCtx) {
		Refuse(ctx, refusal.New(refusal.NotFound, "path: there is no route %.100q", ctx.URI().PathOriginal()))
	}
	mux.MethodNotAllowed = func(ctx *fasthttp.RequestCtx) {
		Refuse(ctx, refusal.New(refusal.WrongMethod, "method: this route takes %s", ctx.Response.Header.Peek("Allow")))
	}
	return mux
}

// Healthy answers a probe.
func Healthy(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType("text/plain; charset=utf-8")
	ctx.SetBodyString("ok\n")
}

// Server serves a handler within Tiffin's limits, and survives its panics.
type Server struct {
	Streams Streams
	Running context.Context // ends when Shutdown starts

	stop        context.CancelFunc // ends Running
	stopped     context.Context    // ends when Shutdown has finished
	markStopped context.CancelFunc
	http        *fasthttp.Server
	log         *slog.Logger
}

// Limits holds the limits in which servers differ. A zero field means the default.
type Limits struct {
	Routes           []*api.Route // whose limits on bodies apply; any other request has api.UsualBodyBytes
	ExtraHeaderBytes int
	ClientTimeout    time.Duration // to send a request, or to take a reply
}

// NewServer makes a server. It does not listen yet.
func NewServer(handler fasthttp.RequestHandler, limits Limits, log *slog.Logger) *Server {
	s := &Server{http: newHTTPServer(handler, limits, log), log: log}
	s.Running, s.stop = context.WithCancel(context.Background())
	s.stopped, s.markStopped = context.WithCancel(context.Background())
	return s
}

// Serve answers on listener until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	// The server would miss a Shutdown that came before it knew of the listener.
	defer context.AfterFunc(s.Running, func() { _ = listener.Close() })()
	return s.http.Serve(newPatientListener(listener, s.log))
}

// ServeSession turns a router's connection into a session, and serves each of its streams as an HTTP connection.
func (s *Server) ServeSession(ctx *fasthttp.RequestCtx) {
	const routerTimeout = time.Minute
	conn := ctx.Conn()
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {
		_, _ = io.WriteString(conn, SessionHead) // if this fails, the session ends at once
		session := NewSession(conn, false, routerTimeout)
		defer session.Close()
		defer context.AfterFunc(s.stopped, func() { _ = session.Close() })()
		for {
			stream, err := session.Accept()
			if err != nil {
				return
			}
			go func() { _ = s.http.ServeConn(stream) }() // ServeConn closes the stream
		}
	})
}

// Shutdown stops listening, and waits for the requests and streams under way or for ctx to end.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
	defer s.markStopped()
	if err := s.http.ShutdownWithContext(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return s.Streams.wait(ctx)
}

func newHTTPServer(handler fasthttp.RequestHandler, limits Limits, log *slog.Logger) *fasthttp.Server {
	timeout := cmp.Or(limits.ClientTimeout, 30*time.Second)
	bodies := newBodyLimits(limits.Routes)
	return &fasthttp.Server{
		Handler: func(ctx *fasthttp.RequestCtx) {
			defer func() {
				cause := recover()
				if cause != nil {
					log.Error("a request panicked", "path", string(ctx.Path()), "cause", cause, "stack", string(debug.Stack()))
					ctx.Response.Reset()
					Refuse(ctx, refusal.New(refusal.Internal, "the request could not be served"))
				}
			}()
			handler(ctx)
		},
		ErrorHandler:                 func(ctx *fasthttp.RequestCtx, err error) { refuseUnreadable(ctx, err, bodies) },
		HeaderReceived:               bodies.configure,
		Logger:                       serverLog{log},
		ReadBufferSize:               maxHeaderBytes + limits.ExtraHeaderBytes,
		ReadTimeout:                  timeout,
		WriteTimeout:                 timeout,
		IdleTimeout:                  IdleTimeout,
		DisablePreParseMultipartForm: true,
		SecureErrorLogMessage:        true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		KeepHijackedConns:            true, // so that a stream outlives its request's buffers
		CloseOnShutdown:              true,
	}
}

func refuseUnreadable(ctx *fasthttp.RequestCtx, err error, bodies bodyLimits) {
	// The request's Origin header may not have been read, so every origin is allowed. These refusals hold no
	// secret, and a page that could not read one would try again.
	ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*")
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	netErr, isNet := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		refuseUnread(ctx, bodies.refusalOf(&ctx.Request.Header))
	case longHeader:
		refuseUnread(ctx, refusal.New(refusal.TooLarge, "headers: with the request line they pass the limit of %d bytes", maxHeaderBytes))
	case isNet && netErr.Timeout():
		Refuse(ctx, refusal.New(refusal.RequestTimeout, "request: it did not arrive in time"))
	default:
		Refuse(ctx, refusal.New(refusal.InvalidRequest, "request: not valid HTTP/1.1"))
	}
}

// refuseUnread answers a caller who is still sending, then discards input for a moment.
// Closing at once would reset the connection, and the caller would never see why.
func refuseUnread(ctx *fasthttp.RequestCtx, err error) {
	const (
		linger      = 2 * time.Second
		lingerBytes = 64 << 20
	)
	Refuse(ctx, err)
	ctx.SetConnectionClose()
	conn := ctx.Conn()
	_ = conn.SetDeadline(time.Now().Add(linger))
	_, _ = ctx.Response.WriteTo(conn)
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
	_, _ = io.CopyN(io.Discard, conn, lingerBytes)
	// The server is about to write the reply again; this makes that write fail.
	_ = conn.SetDeadline(time.Now())
}

// serverLog logs fasthttp's messages at debug level. They are about broken connections, which callers cause.
type serverLog struct{ log *slog.Logger }

// Printf shows the text of network errors only. A parser's error quotes the request, which may hold a token.
func (l serverLog) Printf(format string, args ...any) {
	for i, arg := range args {
		err, _ := arg.(error)
		if network, ok := errors.AsType[*net.OpError](err); ok {
			args[i] = network
		} else if err != nil {
			args[i] = "not a valid request, or not a valid handshake"
		}
	}
	l.log.Debug(fmt.Sprintf(format, args...))
}
