package refill

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"

	"tiffin/cell/datadir"
	"tiffin/cell/internal/wait"
	"tiffin/cell/replica"
	"tiffin/raftfsm/state"
)

// Sender gives this node's state to peers that ask for it.
type Sender struct {
	Replica *replica.Replica
	Dir     datadir.Dir
	// HasFork tells whether this node knows that its state differs from a peer's.
	HasFork func() bool
	Log     *slog.Logger
}

// Send writes the state to a connection of the state channel, and closes it.
func (s *Sender) Send(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	// The peer would side with this node, and so settle by chance which state is right.
	if s.HasFork() {
		return
	}
	to := &stateWriter{dir: s.Dir, conn: deadlineConn{conn}, bytesAtStart: s.Dir.BytesOnDisk(datadir.StateFile)}
	to.stopKeepAlive = keepAlive(ctx, to.conn)
	defer to.stopKeepAlive()

	var err error
	if s.Replica.CellVersion() == state.Version1 {
		err = s.sendVersion1(to)
	} else {
		err = s.Replica.Export(to)
	}
	if err != nil {
		s.Log.Warn("could not give a peer the state", "error", err)
	}
}

// keepAlive keeps sending stillChecking. Once stop has returned, it writes nothing more.
func keepAlive(ctx context.Context, conn net.Conn) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var sending sync.WaitGroup
	sending.Go(func() {
		wait.Every(ctx, IdleTimeout/5, func() { _, _ = conn.Write([]byte{stillChecking}) })
	})
	return func() {
		cancel()
		sending.Wait()
	}
}

// stateWriter carries a state to a peer.
type stateWriter struct {
	dir           datadir.Dir
	conn          net.Conn
	stopKeepAlive func()
	hasBegun      bool
	bytesAtStart  int64 // of the state file
}

func (w *stateWriter) Write(data []byte) (int, error) {
	if !w.hasBegun {
		w.hasBegun = true
		w.stopKeepAlive()
		if _, err := w.conn.Write([]byte{stateFollows}); err != nil {
			return 0, err
		}
	}
	// The file reuses no page while it is sent, so a slow peer could fill this node's disk.
	if grown := w.dir.BytesOnDisk(datadir.StateFile) - w.bytesAtStart; grown > 0 {
		if free, _ := w.dir.Space(); grown > free {
			return 0, errors.New("the peer takes so long that this node's own disk would fill")
		}
	}
	return w.conn.Write(data)
}
