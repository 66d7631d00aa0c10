// Package wire is the one TCP port on which a node talks to the other nodes of its cell.
//
// Start with [Port], which accepts connections and sorts them by [Channel]. [Credentials] adds TLS and
// a greeting, which keep out nodes of other cities and of other cells of the same city.
package wire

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

	"tiffin/cell/internal/wait"
)

// Options configures a Port.
type Options struct {
	Listen      string // the address to listen on
	Advertised  string // the address at which peers reach it
	Credentials *Credentials
	// RefusesRaft is asked about each new connection of the Raft channel, which is closed if it returns true.
	RefusesRaft func() bool
	Log         *slog.Logger
}

// Port is a node's port for its peers. It is also the raft.StreamLayer of the Raft channel.
type Port struct {
	options  Options
	listener net.Listener
	warnings rate.Sometimes
	accepted map[Channel]chan net.Conn
	hangUps  wait.Signal

	healthy context.Context // ends when the node fails
	open    context.Context // ends when the port is closed
	close   context.CancelFunc
	session atomic.Pointer[session]
}

// session is a period in which the port carries connections. They all end with it.
type session struct {
	context.Context
	end context.CancelFunc
}

// Listen opens a port. It carries nothing more from the instant that healthy ends.
func Listen(healthy context.Context, options Options) (*Port, error) {
	listener, err := net.Listen("tcp", options.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for Raft; is this the file of this host, and is the node running already? %w", err)
	}
	p := &Port{
		options:  options,
		listener: listener,
		warnings: rate.Sometimes{Interval: 10 * time.Second},
		accepted: map[Channel]chan net.Conn{
			RaftChannel:  make(chan net.Conn),
			PeerChannel:  make(chan net.Conn),
			StateChannel: make(chan net.Conn),
		},
		hangUps: wait.NewSignal(),
		healthy: healthy,
	}
	p.open, p.close = context.WithCancel(context.Background())
	p.Resume()
	go p.acceptAll()
	return p, nil
}

// Suspend cuts every connection and turns new ones away. To its peers, the node then looks dead.
func (p *Port) Suspend() { p.session.Load().end() }

// IsSuspended is also true once the node has failed or the port is closed.
func (p *Port) IsSuspended() bool { return p.session.Load().Err() != nil }

// Resume undoes Suspend.
func (p *Port) Resume() {
	ctx, end := context.WithCancel(p.healthy)
	context.AfterFunc(p.open, end)
	p.session.Store(&session{ctx, end})
}

// HangUps is signalled when a connection from a peer has ended, unless the port itself cut it.
func (p *Port) HangUps() <-chan struct{} { return p.hangUps }

// Closed is closed when the port is.
func (p *Port) Closed() <-chan struct{} { return p.open.Done() }

func (p *Port) acceptAll() {
	const pauseAfterError = 50 * time.Millisecond
	for {
		conn, err := p.listener.Accept()
		if err == nil {
			tracked := p.track(p.options.Credentials.secure(conn), p.hangUps)
			go p.route(tracked)
		} else if !wait.Sleep(p.open, pauseAfterError) {
			return
		}
	}
}

// route hands a connection to the channel that its greeting names, or closes it.
func (p *Port) route(conn net.Conn) {
	channel, err := p.options.Credentials.readGreeting(conn)
	switch {
	case errors.Is(err, io.EOF):
	case err != nil:
		p.warnings.Do(func() { p.options.Log.Warn("refused a peer", "from", conn.RemoteAddr(), "cause", err) })
	case p.accepted[channel] == nil:
	case channel == RaftChannel && p.options.RefusesRaft():
	default:
		select {
		case p.accepted[channel] <- conn:
			return
		case <-p.open.Done():
		}
	}
	conn.Close()
}

// Serve handles each connection of a channel in a goroutine of workers, until the port closes. It returns at once.
func (p *Port) Serve(channel Channel, workers *sync.WaitGroup, handle func(net.Conn)) {
	workers.Go(func() {
		for {
			conn, err := p.accept(channel)
			if err != nil {
				return
			}
			workers.Go(func() { handle(conn) })
		}
	})
}

func (p *Port) accept(channel Channel) (net.Conn, error) {
	select {
	case conn := <-p.accepted[channel]:
		return conn, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

// DialChannel connects to a peer. The connection ends if the port is suspended or closed.
func (p *Port) DialChannel(channel Channel, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := p.options.Credentials.Dial(p.session.Load(), channel, address, timeout)
	if err != nil {
		return nil, err
	}
	return p.track(conn, nil), nil
}

// track makes a connection end with the current session. hangUps may be nil.
func (p *Port) track(conn net.Conn, hangUps wait.Signal) net.Conn {
	current := p.session.Load()
	untrack := context.AfterFunc(current, func() { conn.Close() })
	return &trackedConn{Conn: conn, session: current, hangUps: hangUps, untrack: untrack}
}

type trackedConn struct {
	net.Conn
	session *session
	hangUps wait.Signal
	untrack func() bool // returns false if the session has ended, or it has been called before
}

// Write fails from the instant that the session ends, since the connection is closed only a little later.
func (c *trackedConn) Write(data []byte) (int, error) {
	if c.session.Err() != nil {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(data)
}

func (c *trackedConn) Close() error {
	wasTracked := c.untrack()
	if wasTracked {
		c.hangUps.Notify()
	}
	return c.Conn.Close()
}

// Accept returns the next connection of the Raft channel.
func (p *Port) Accept() (net.Conn, error) { return p.accept(RaftChannel) }

// Dial opens a connection of the Raft channel. Raft's address of a member may have its API's URL after a space.
func (p *Port) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	hostPort, _, _ := strings.Cut(string(address), " ")
	return p.DialChannel(RaftChannel, hostPort, timeout)
}

// Addr is the address at which peers reach the port.
func (p *Port) Addr() net.Addr { return tcpAddress(p.options.Advertised) }

// ListenAddr is the address that the port is bound to.
func (p *Port) ListenAddr() net.Addr { return p.listener.Addr() }

// Close stops listening, and cuts every connection.
func (p *Port) Close() error {
	p.close()
	return p.listener.Close()
}

type tcpAddress string

func (tcpAddress) Network() string  { return "tcp" }
func (a tcpAddress) String() string { return string(a) }
