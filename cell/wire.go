package cell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	"golang.org/x/time/rate"

	"tiffin/configs"
)

// wire is a node's one port for its peers. As a raft.StreamLayer it gives the Raft channel.
type wire struct {
	listener    net.Listener
	deaf        *atomic.Bool
	advertised  raftAddress
	credentials *credentials
	complaints  rate.Sometimes
	log         *slog.Logger
	accepted    map[byte]chan net.Conn

	hangUps signal // a connection from a peer has ended

	sound context.Context
	open  context.Context
	shut  context.CancelFunc
	spell atomic.Pointer[spell]
}

// spell is a time in which the wire carries connections. They all end with it.
type spell struct {
	context.Context
	end context.CancelFunc
}

// suspend cuts every connection and turns new ones away, which peers take for the node's death.
func (w *wire) suspend() { w.spell.Load().end() }

func (w *wire) isSuspended() bool { return w.spell.Load().Err() != nil }

func (w *wire) resume() {
	ctx, end := context.WithCancel(w.sound)
	context.AfterFunc(w.open, end)
	w.spell.Store(&spell{ctx, end})
}

type raftAddress string

func (raftAddress) Network() string  { return "tcp" }
func (a raftAddress) String() string { return string(a) }

// listen carries nothing once sound has ended, and nothing of Raft's while deaf is set.
func listen(sound context.Context, config configs.Node, own *credentials, deaf *atomic.Bool, log *slog.Logger) (*wire, error) {
	listener, err := net.Listen("tcp", config.RaftListen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for Raft; is this the file of this host, and is the node running already? %w", err)
	}
	w := &wire{
		sound:       sound,
		deaf:        deaf,
		listener:    listener,
		advertised:  raftAddress(config.Self().Raft),
		credentials: own,
		complaints:  rate.Sometimes{Interval: 10 * time.Second},
		log:         log,
		accepted:    map[byte]chan net.Conn{raftChannel: make(chan net.Conn), peerChannel: make(chan net.Conn), stateChannel: make(chan net.Conn)},
		hangUps:     newSignal(),
	}
	w.open, w.shut = context.WithCancel(context.Background())
	w.resume()
	go w.acceptAll()
	return w, nil
}

func (w *wire) acceptAll() {
	for {
		if conn, err := w.listener.Accept(); err == nil {
			go w.sort(w.own(w.credentials.accept(conn), w.hangUps))
		} else if !pause(w.open, 50*time.Millisecond) {
			return
		}
	}
}

// sort hands a connection to its channel.
func (w *wire) sort(conn net.Conn) {
	channel, err := w.credentials.readGreeting(conn)
	switch {
	case errors.Is(err, io.EOF):
	case err != nil:
		w.complaints.Do(func() { w.log.Warn("refused a peer", "from", conn.RemoteAddr(), "cause", err) })
	case w.accepted[channel] == nil || channel == raftChannel && w.deaf.Load():
	default:
		select {
		case w.accepted[channel] <- conn:
			return
		case <-w.open.Done():
		}
	}
	conn.Close()
}

// serve gives each connection of a channel a goroutine, until the wire closes.
func (w *wire) serve(channel byte, workers *sync.WaitGroup, handle func(net.Conn)) {
	workers.Go(func() {
		for conn, err := w.accept(channel); err == nil; conn, err = w.accept(channel) {
			workers.Go(func() { handle(conn) })
		}
	})
}

func (w *wire) accept(channel byte) (net.Conn, error) {
	select {
	case conn := <-w.accepted[channel]:
		return conn, nil
	case <-w.open.Done():
		return nil, net.ErrClosed
	}
}

func (w *wire) dial(channel byte, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := w.credentials.dial(w.spell.Load(), channel, address, timeout)
	if err != nil {
		return nil, err
	}
	return w.own(conn, nil), nil
}

// own ties a connection's life to the spell's. closed may be nil.
func (w *wire) own(conn net.Conn, closed signal) net.Conn {
	during := w.spell.Load()
	return &ownedConn{Conn: conn, spell: during, closed: closed, release: context.AfterFunc(during, func() { conn.Close() })}
}

type ownedConn struct {
	net.Conn
	spell   *spell
	closed  signal
	release func() bool
}

// Write fails from the instant that the spell ends, which closing comes a little after.
func (c *ownedConn) Write(data []byte) (int, error) {
	if c.spell.Err() != nil {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(data)
}

func (c *ownedConn) Close() error {
	if byThePeer := c.release(); byThePeer {
		c.closed.notify()
	}
	return c.Conn.Close()
}

func (w *wire) Accept() (net.Conn, error) { return w.accept(raftChannel) }

func (w *wire) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	hostPort, _, _ := strings.Cut(string(address), " ")
	return w.dial(raftChannel, hostPort, timeout)
}

func (w *wire) Addr() net.Addr { return w.advertised }

func (w *wire) Close() error {
	w.shut()
	return w.listener.Close()
}
