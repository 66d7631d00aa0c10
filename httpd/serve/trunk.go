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

// A trunk carries many connections between a router and a node over one socket, so that they cost no port, file or handshake
// each, and what they write at about the same time shares a packet.

// TrunkPath is where a router asks for one. The node answers TrunkHead, and then both speak yamux.
const (
	TrunkPath = "/trunk"
	TrunkHead = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: yamux\r\n\r\n"
)

// Trunk is one end of a trunk.
type Trunk struct{ *yamux.Session }

// NewTrunk closes by itself if the other end does not answer within patience.
func NewTrunk(conn net.Conn, isRouter bool, patience time.Duration) Trunk {
	config := yamux.DefaultConfig()
	config.LogOutput, config.AcceptBacklog = io.Discard, 4096
	config.KeepAliveInterval, config.ConnectionWriteTimeout, config.StreamCloseTimeout = patience/4, patience, 0
	begin := yamux.Server
	if isRouter {
		// A node reads nothing from a stream, so it learns of its end only by a reset.
		begin, config.StreamCloseTimeout = yamux.Client, 100*time.Millisecond
	}
	session, _ := begin(newGatherer(conn), config) // which refuses only a bad config
	return Trunk{session}
}

// Open starts a connection.
func (t Trunk) Open() (net.Conn, error) { return strandOf(t.OpenStream()) }

// Accept waits for one.
func (t Trunk) Accept() (net.Conn, error) { return strandOf(t.AcceptStream()) }

// strand is a connection on a trunk, which ends and times out as a socket does.
type strand struct{ *yamux.Stream }

func strandOf(stream *yamux.Stream, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return strand{stream}, nil
}

func (s strand) Read(into []byte) (int, error) {
	n, err := s.Stream.Read(into)
	s.Shrink() // or an idle one would keep its largest buffer
	if errors.Is(err, yamux.ErrTimeout) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func (s strand) Close() error {
	_ = s.SetDeadline(time.Now())
	return s.Stream.Close()
}

// gatherer makes one write of all that has come since its last.
type gatherer struct {
	net.Conn
	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	failure error
}

func newGatherer(conn net.Conn) *gatherer {
	g := &gatherer{Conn: conn}
	g.changed.L = &g.mu
	go g.keepSending()
	return g
}

func (g *gatherer) Write(data []byte) (int, error) {
	const mostWaitingBytes = 1 << 20
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.failure == nil && len(g.waiting) >= mostWaitingBytes {
		g.changed.Wait()
	}
	if g.failure != nil {
		return 0, g.failure
	}
	g.waiting = append(g.waiting, data...)
	g.changed.Broadcast()
	return len(data), nil
}

func (g *gatherer) keepSending() {
	for sending := []byte(nil); ; {
		g.mu.Lock()
		for g.failure == nil && len(g.waiting) == 0 {
			g.changed.Wait()
		}
		g.mu.Unlock()
		runtime.Gosched() // for those who are about to write
		g.mu.Lock()
		sending, g.waiting = g.waiting, sending[:0]
		g.changed.Broadcast()
		g.mu.Unlock()
		if _, err := g.Conn.Write(sending); err != nil || len(sending) == 0 {
			_ = g.Close()
			return
		}
	}
}

func (g *gatherer) Close() error {
	g.mu.Lock()
	g.failure = net.ErrClosed
	g.changed.Broadcast()
	g.mu.Unlock()
	return g.Conn.Close()
}
