// Package refill copies the state from one node's file straight into another's, with no copy on either disk.
//
// A node needs that when it has fallen behind the log, or has lost its own state. Start with [Fetcher],
// which asks one peer after another. [Sender] is the other end.
package refill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/cell/wire"
	"tiffin/configs"
)

// IdleTimeout is how long a receiver waits for the next byte before it gives a transfer up.
const IdleTimeout = 5 * time.Second

// A sender first reads its whole file for damage, which takes a while. Meanwhile it sends stillChecking
// to keep the connection alive. It then sends stateFollows once, and the state.
const (
	stillChecking byte = 0
	stateFollows  byte = 1
)

// Fetcher replaces this node's state with a peer's.
type Fetcher struct {
	Replica     *replica.Replica
	Credentials *wire.Credentials
	Log         *slog.Logger
}

// FromAny takes the state of one peer after another, until check accepts the result.
func (f *Fetcher) FromAny(ctx context.Context, peers []configs.Member, check func() error) error {
	failures := []error{errors.New("no state was taken")}
	for _, member := range peers {
		err := f.from(ctx, member)
		if err == nil {
			err = check()
		}
		if err == nil {
			f.Log.Warn("took the state of a peer", "peer", member.ID)
			return nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", member.ID, err))
	}
	return errors.Join(failures...)
}

func (f *Fetcher) from(ctx context.Context, member configs.Member) error {
	conn, err := f.Credentials.Dial(ctx, wire.StateChannel, member.Raft, peer.Timeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	stopWatching := context.AfterFunc(ctx, func() { conn.Close() })
	defer stopWatching()

	transfer := deadlineConn{conn}
	status := []byte{stillChecking}
	for status[0] == stillChecking {
		if _, err := io.ReadFull(transfer, status); err != nil {
			return err
		}
	}
	return f.Replica.Restore(transfer)
}

// deadlineConn gives each read and write a deadline of its own.
type deadlineConn struct{ net.Conn }

func (c deadlineConn) Read(data []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(IdleTimeout))
	return c.Conn.Read(data)
}

// Write waits longer than Read, since the receiver may be waiting for its disk.
func (c deadlineConn) Write(data []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(6 * IdleTimeout))
	return c.Conn.Write(data)
}
