package peer

import (
	"context"
	"errors"
	"net"
	"net/rpc"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/cell/wire"
)

// Timeout is how long a peer usually has to answer a call.
const Timeout = 2 * time.Second

// Link is a connection to one peer, which is made when it is needed. Its calls are in protocol.go.
type Link struct {
	port    *wire.Port
	id      string
	address string

	mu     sync.Mutex
	conn   net.Conn
	client *rpc.Client
	drops  atomic.Uint64
}

// ID is the peer's id.
func (l *Link) ID() string { return l.id }

// Drops counts the connections that have been given up. After each, the peer may be another process.
func (l *Link) Drops() uint64 { return l.drops.Load() }

// call returns a zero reply with any error, since net/rpc may still be writing to the real one.
func call[Reply any](ctx context.Context, l *Link, method string, args any) (Reply, error) {
	reply := new(Reply)
	if err := l.send(ctx, method, args, reply); err != nil {
		var zero Reply
		return zero, err
	}
	return *reply, nil
}

func (l *Link) send(ctx context.Context, method string, args, reply any) error {
	client, err := l.connect(ctx)
	if err != nil {
		return err
	}
	pending := client.Go(serviceName+"."+method, args, reply, nil)
	select {
	case done := <-pending.Done:
		_, peerAnswered := done.Error.(rpc.ServerError) //nolint:errorlint // net/rpc never wraps it
		if done.Error != nil && !peerAnswered {
			l.drop(client)
		}
		return done.Error
	case <-ctx.Done():
		// A caller who has merely gone away must not cut off the others.
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			l.drop(client)
		}
		return ctx.Err()
	}
}

func (l *Link) connect(ctx context.Context) (*rpc.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Callers queue here while a peer is unreachable, and must not each dial in turn.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if l.client == nil {
		conn, err := l.port.DialChannel(wire.PeerChannel, l.address, Timeout/4)
		if err != nil {
			return nil, err
		}
		l.conn = conn
		l.client = rpc.NewClient(conn)
	}
	// A frozen peer must not block the sender for ever. If the connection is closed, the call fails too, and drops it.
	_ = l.conn.SetWriteDeadline(time.Now().Add(Timeout))
	return l.client, nil
}

// drop closes the connection if it is still the one that failed. With nil, it closes any connection.
func (l *Link) drop(failed *rpc.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil && (failed == nil || failed == l.client) {
		l.client.Close()
		l.client = nil
		l.drops.Add(1)
	}
}
