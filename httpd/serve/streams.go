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

// Adopt is TakeOver for a stream that needs no goroutine while it waits. It must close the connection itself, and call ended.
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

// Patient is a connection that may take any time in all, but only so long for each read or write.
type Patient struct {
	net.Conn
	For time.Duration
}

func (p Patient) Read(into []byte) (int, error) {
	_ = p.SetReadDeadline(time.Now().Add(p.For))
	return p.Conn.Read(into)
}

func (p Patient) Write(data []byte) (int, error) {
	_ = p.SetWriteDeadline(time.Now().Add(p.For))
	return p.Conn.Write(data)
}
