package nemesis

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// condition is what is wrong with a link. Held bytes arrive once it is healed, as TCP would deliver them.
type condition struct {
	holdsOut     bool // holds bytes from the side that dialled
	holdsBack    bool // holds bytes to the side that dialled
	delay        time.Duration
	delaysOnly   messageKind // if unclassified, the delay is for all traffic
	refuses      bool        // cuts connections, old and new
	losesReplies bool        // cuts a connection when its first reply comes
}

func (c condition) delayOf(kind messageKind) time.Duration {
	if c.delaysOnly != unclassified && c.delaysOnly&kind == 0 {
		return 0
	}
	return c.delay
}

// link carries one process's connections to another, so that a network can be broken without root.
type link struct {
	listener net.Listener
	target   string
	split    splitter // for what the dialling side sends
	open     context.Context
	affected atomic.Int64 // how often the condition has affected any traffic

	mu        sync.Mutex
	condition condition
	changed   chan struct{}
	carried   map[*net.TCPConn]context.CancelFunc // the dialling side of each open connection, and what cuts it
}

type chunk struct {
	bytes []byte // nil: the sender has closed
	kind  messageKind
	at    time.Time
}

func newLink(open context.Context, target string, split splitter) (*link, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	l := &link{
		listener: listener,
		target:   target,
		split:    split,
		open:     open,
		changed:  make(chan struct{}),
		carried:  map[*net.TCPConn]context.CancelFunc{},
	}
	context.AfterFunc(open, func() { _ = listener.Close() })
	go func() {
		for open.Err() == nil {
			if conn, err := listener.AcceptTCP(); err == nil {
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

// now returns the link's condition, and a channel that closes when that changes.
func (l *link) now() (condition, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.condition, l.changed
}

// set replaces the link's condition.
func (l *link) set(next condition) { l.change(func(c *condition) { *c = next }) }

// reset cuts every open connection, with whatever is on its way, and tells how many there were.
func (l *link) reset() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	count := len(l.carried)
	for dialler, cut := range l.carried {
		_ = dialler.SetLinger(0) // so that closing sends a TCP reset
		_ = dialler.Close()
		cut()
	}
	clear(l.carried)
	return count
}

// track lets reset find a connection, until forget is called.
func (l *link) track(dialler *net.TCPConn, cut context.CancelFunc) (forget func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.carried[dialler] = cut
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.carried, dialler)
	}
}

// carry passes one connection's bytes both ways, until either side closes or the link cuts it.
func (l *link) carry(dialler *net.TCPConn) {
	defer dialler.Close()
	ctx, cut := context.WithCancel(l.open)
	defer cut()
	forget := l.track(dialler, cut)
	defer forget()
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
		l.pump(ctx, readAhead(ctx, dialler, l.split), target, true)
	}()
	l.pump(ctx, readAhead(ctx, target, splitAsRead(unclassified)), dialler, false)
}

// readAhead goes on reading while earlier chunks wait, so that a delay adds latency and takes no bandwidth.
func readAhead(ctx context.Context, from net.Conn, split splitter) <-chan chunk {
	const chunksAhead = 256
	chunks := make(chan chunk, chunksAhead)
	pass := func(piece []byte, kind messageKind) bool {
		select {
		case chunks <- chunk{bytes: piece, kind: kind, at: time.Now()}:
			return true
		case <-ctx.Done():
			return false
		}
	}
	go func() {
		split(from, pass)
		pass(nil, unclassified)
	}()
	return chunks
}

func (l *link) pump(ctx context.Context, chunks <-chan chunk, to net.Conn, outward bool) {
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
		wait := time.Until(next.at.Add(c.delayOf(next.kind)))
		isReply := !outward && next.bytes != nil
		isHeld := outward && c.holdsOut || !outward && c.holdsBack
		switch {
		case c.refuses || c.losesReplies && isReply:
			l.affected.Add(1)
			return false
		case isHeld:
			// Only a change of condition ends this wait.
		case wait > 0:
			due = time.After(wait)
		default:
			return true
		}
		l.affected.Add(1)
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return false
		}
	}
}
