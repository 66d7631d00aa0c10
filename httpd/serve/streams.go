package serve

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// Streams runs and counts the open streams, which a server forgets once they are hijacked.
type Streams struct {
	mu     sync.Mutex
	closed bool
	open   sync.WaitGroup
}

// TakeOver gives the request's connection to run, and closes it afterwards. If the server
// is stopping, refused is called instead. The stream has a goroutine of its own, because
// only returning from the hijack frees the server's buffers.
func (s *Streams) TakeOver(ctx *fasthttp.RequestCtx, run func(net.Conn), refused func()) {
	s.Adopt(ctx, func(conn net.Conn, ended func()) {
		go func() {
			defer ended()
			defer conn.Close()
			run(conn)
		}()
	}, refused)
}

// Adopt is like TakeOver, for a stream that needs no goroutine while it waits.
// The stream must close the connection itself, and then call ended.
func (s *Streams) Adopt(ctx *fasthttp.RequestCtx, start func(conn net.Conn, ended func()), refused func()) {
	conn := ctx.Conn()
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.closed {
			_ = conn.Close()
			refused()
			return
		}
		s.open.Add(1)
		start(conn, s.open.Done)
	})
}

// wait admits no more streams, and returns once those that are open have ended.
func (s *Streams) wait(ctx context.Context) error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()

	ended := make(chan struct{})
	go func() {
		s.open.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// CloseOnEnd interrupts whatever waits on conn if ctx ends before stop is called.
func CloseOnEnd(ctx context.Context, conn net.Conn) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = conn.Close() })
}

// TimeoutConn is a connection with a timeout for each read or write, and none for its whole life.
type TimeoutConn struct {
	net.Conn
	Timeout time.Duration
}

func (c TimeoutConn) Read(into []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.Timeout))
	return c.Conn.Read(into)
}

func (c TimeoutConn) Write(data []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.Timeout))
	return c.Conn.Write(data)
}
