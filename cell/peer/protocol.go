package peer

import (
	"context"
	"net"
	"net/rpc"
	"sync"
	"time"

	"tiffin/cell/wire"
	"tiffin/raftfsm/state"
)

// This file has the only names that net/rpc sends: the service's, and those of its methods. A cell is upgraded
// one node at a time, so they must stay what the first release uses, even where the code has a plainer word.
const serviceName = "Peer"

// noArgs is sent with a call that needs no argument, since net/rpc demands one.
const noArgs = true

// ReadIndex asks the leader for the index that a linearizable read must wait for.
func (l *Link) ReadIndex(ctx context.Context) (uint64, error) {
	return call[uint64](ctx, l, "ReadIndex", noArgs)
}

// SendPositions gives a follower a batch of couriers' positions.
func (l *Link) SendPositions(ctx context.Context, batch []byte) error {
	_, err := call[bool](ctx, l, "Positions", batch)
	return err
}

// Clock asks for the peer's own wall clock.
func (l *Link) Clock(ctx context.Context) (time.Duration, error) {
	return call[time.Duration](ctx, l, "Clock", noArgs)
}

// History asks what a node that has started empty needs to know.
func (l *Link) History(ctx context.Context) (History, error) {
	return call[History](ctx, l, "Past", noArgs)
}

// CheckLeader asks the peer whether the leader of a term is gone.
func (l *Link) CheckLeader(ctx context.Context, term uint64) (LeaderCheck, error) {
	return call[LeaderCheck](ctx, l, "Testify", term)
}

// Audit asks for the peer's audit of a checkpoint.
func (l *Link) Audit(ctx context.Context, checkpoint uint64) (Audit, error) {
	return call[Audit](ctx, l, "Audit", checkpoint)
}

// Digest asks for the peer's running digest as of an entry.
func (l *Link) Digest(ctx context.Context, index uint64) (state.Digest, error) {
	return call[state.Digest](ctx, l, "Digest", index)
}

// Report asks how the peer is.
func (l *Link) Report(ctx context.Context) (Report, error) {
	return call[Report](ctx, l, "Report", noArgs)
}

// Handlers answers the calls of [Link].
type Handlers struct {
	ReadIndex     func(ctx context.Context) (uint64, error)
	TakePositions func(batch []byte) error
	Clock         func() time.Duration
	History       func(ctx context.Context) History
	CheckLeader   func(ctx context.Context, term uint64) LeaderCheck
	Audit         func(checkpoint uint64) Audit
	Digest        func(ctx context.Context, index uint64) state.Digest
	Report        func() Report
}

// Serve answers peers in goroutines of workers, until the port closes. It returns at once.
func Serve(ctx context.Context, port *wire.Port, workers *sync.WaitGroup, handlers Handlers) {
	server := rpc.NewServer()
	if err := server.RegisterName(serviceName, &service{ctx, handlers}); err != nil {
		panic(err) // This happens only if service has no methods of the right shape.
	}
	port.Serve(wire.PeerChannel, workers, func(conn net.Conn) { server.ServeConn(conn) })
}

// service gives each handler the name and the shape that net/rpc calls it by.
type service struct {
	ctx      context.Context
	handlers Handlers
}

func (s *service) ReadIndex(_ bool, index *uint64) (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, Timeout)
	defer cancel()
	*index, err = s.handlers.ReadIndex(ctx)
	return err
}

func (s *service) Positions(batch []byte, _ *bool) error {
	return s.handlers.TakePositions(batch)
}

func (s *service) Clock(_ bool, wall *time.Duration) error {
	*wall = s.handlers.Clock()
	return nil
}

func (s *service) Past(_ bool, history *History) error {
	ctx, cancel := context.WithTimeout(s.ctx, Timeout/2)
	defer cancel()
	*history = s.handlers.History(ctx)
	return nil
}

func (s *service) Testify(term uint64, check *LeaderCheck) error {
	*check = s.handlers.CheckLeader(s.ctx, term)
	return nil
}

func (s *service) Audit(checkpoint uint64, audit *Audit) error {
	*audit = s.handlers.Audit(checkpoint)
	return nil
}

func (s *service) Digest(index uint64, digest *state.Digest) error {
	*digest = s.handlers.Digest(s.ctx, index)
	return nil
}

func (s *service) Report(_ bool, report *Report) error {
	*report = s.handlers.Report()
	return nil
}
