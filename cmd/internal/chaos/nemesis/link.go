package nemesis

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// condition is what is wrong with a link. Held bytes arrive once it is mended, as TCP would deliver them.
type condition struct {
	holdsOut, holdsBack bool // from the side that dialled, and to it
	delay               time.Duration
	refuses             bool // cuts connections, old and new
	losesReplies        bool // cuts a connection when its first reply comes
}

// link carries one process's connections to another, so that a network can be broken without root.
type link struct {
	listener net.Listener
	target   string
	open     context.Context
	spoilt   atomic.Int64 // how often the condition has touched any traffic

	mu        sync.Mutex
	condition condition
	changed   chan struct{}
}

type chunk struct {
	bytes []byte // nil: the sender has closed
	at    time.Time
}

func newLink(open context.Context, target string) (*link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &link{listener: listener, target: target, open: open, changed: make(chan struct{})}
	context.AfterFunc(open, func() { _ = listener.Close() })
	go func() {
		for open.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				go l.carry(conn)
			}
		}
	}()
	return l, nil
}

func (l *link) address() string { return l.listener.Addr().String() }

func (l *link) change(edit func(*condition)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit(&l.condition)
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *link) now() (condition, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.condition, l.changed
}

func (l *link) carry(dialler net.Conn) {
	defer dialler.Close()
	ctx, cut := context.WithCancel(l.open)
	defer cut()
	if !l.letsThrough(ctx, chunk{}, true) {
		return
	}
	target, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	defer target.Close()
	go func() {
		defer cut()
		l.pump(ctx, dialler, target, true)
	}()
	l.pump(ctx, target, dialler, false)
}

// pump reads ahead of what it delivers, so that a delay adds latency and takes no bandwidth.
func (l *link) pump(ctx context.Context, from, to net.Conn, outward bool) {
	const chunksAhead, chunkBytes = 256, 32 << 10
	chunks := make(chan chunk, chunksAhead)
	go func() {
		for buffer, closed := make([]byte, chunkBytes), false; !closed; {
			n, _ := from.Read(buffer)
			closed = n == 0
			select {
			case chunks <- chunk{bytes: append([]byte(nil), buffer[:n]...), at: time.Now()}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case next := <-chunks:
			if !l.letsThrough(ctx, next, outward) || next.bytes == nil {
				return
			}
			if _, err := to.Write(next.bytes); err != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// letsThrough waits until a chunk may pass, or reports that its connection is to be cut.
func (l *link) letsThrough(ctx context.Context, next chunk, outward bool) bool {
	for {
		c, changed := l.now()
		var due <-chan time.Time
		switch wait := time.Until(next.at.Add(c.delay)); {
		case c.refuses || c.losesReplies && !outward && next.bytes != nil:
			l.spoilt.Add(1)
			return false
		case outward && c.holdsOut || !outward && c.holdsBack:
		case wait > 0:
			due = time.After(wait)
		default:
			return true
		}
		l.spoilt.Add(1)
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return false
		}
	}
}
