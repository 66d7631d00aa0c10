package serve

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// A router asks for a session with a GET of SessionPath. The node answers with SessionHead, and then both speak yamux.
const (
	SessionPath = "/trunk"
	SessionHead = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: yamux\r\n\r\n"
)

// Session is one end of a socket that carries many streams between a router and a node. A stream thus costs
// no port, file descriptor or handshake, and what several streams write at about the same time shares a packet.
type Session struct{ *yamux.Session }

// NewSession starts a session on conn. The session closes if the other end does not answer within timeout.
func NewSession(conn net.Conn, isRouter bool, timeout time.Duration) Session {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.AcceptBacklog = 4096
	config.KeepAliveInterval = timeout / 4
	config.ConnectionWriteTimeout = timeout
	config.StreamCloseTimeout = 0
	begin := yamux.Server
	if isRouter {
		begin = yamux.Client
		// A node reads nothing from a stream, so it learns of its end only by a reset.
		config.StreamCloseTimeout = 100 * time.Millisecond
	}
	session, _ := begin(newCoalescingConn(conn), config) // this fails only for an invalid config
	return Session{session}
}

// Open starts a stream.
func (s Session) Open() (net.Conn, error) { return asConn(s.OpenStream()) }

// Accept waits for a stream that the other end has opened.
func (s Session) Accept() (net.Conn, error) { return asConn(s.AcceptStream()) }

// streamConn is a stream of a session, adapted to close and time out as a socket does.
type streamConn struct{ *yamux.Stream }

func asConn(stream *yamux.Stream, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return streamConn{stream}, nil
}

func (s streamConn) Read(into []byte) (int, error) {
	n, err := s.Stream.Read(into)
	s.Shrink() // otherwise an idle stream would keep its largest buffer
	if errors.Is(err, yamux.ErrTimeout) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func (s streamConn) Close() error {
	_ = s.SetDeadline(time.Now())
	return s.Stream.Close()
}

// coalescingConn buffers writes, and sends all that have arrived since its last write to the socket as one.
type coalescingConn struct {
	net.Conn
	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	failure error
}

func newCoalescingConn(conn net.Conn) *coalescingConn {
	c := &coalescingConn{Conn: conn}
	c.changed.L = &c.mu
	go c.keepSending()
	return c
}

func (c *coalescingConn) Write(data []byte) (int, error) {
	const maxWaitingBytes = 1 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.failure == nil && len(c.waiting) >= maxWaitingBytes {
		c.changed.Wait()
	}
	if c.failure != nil {
		return 0, c.failure
	}
	c.waiting = append(c.waiting, data...)
	c.changed.Broadcast()
	return len(data), nil
}

func (c *coalescingConn) keepSending() {
	var sending []byte
	for {
		c.mu.Lock()
		for c.failure == nil && len(c.waiting) == 0 {
			c.changed.Wait()
		}
		c.mu.Unlock()
		runtime.Gosched() // lets streams that are about to write do so
		c.mu.Lock()
		sending, c.waiting = c.waiting, sending[:0]
		c.changed.Broadcast()
		c.mu.Unlock()
		if _, err := c.Conn.Write(sending); err != nil || len(sending) == 0 {
			_ = c.Close()
			return
		}
	}
}

func (c *coalescingConn) Close() error {
	c.mu.Lock()
	c.failure = net.ErrClosed
	c.changed.Broadcast()
	c.mu.Unlock()
	return c.Conn.Close()
}
