package cell

import (
	"context"
	"errors"
	"net"
	"net/rpc"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/configs"
)

const peerTimeout = 2 * time.Second

// peers carries the calls between nodes that are not Raft's own.
type peers struct {
	wire  *wire
	links sync.Map // of *peerLink, by configs.Member
}

func (p *peers) link(member configs.Member) *peerLink {
	link, known := p.links.Load(member)
	if !known {
		link, _ = p.links.LoadOrStore(member, &peerLink{wire: p.wire, id: member.ID, address: member.Raft})
	}
	return link.(*peerLink)
}

// leaderLink is nil if this node leads, or knows no leader.
func (n *Node) leaderLink() *peerLink {
	if leader := n.Leader(); leader.ID != "" && leader.ID != n.config.ID {
		return n.peers.link(leader)
	}
	return nil
}

// peerService is what a node answers its peers.
type peerService struct{ node *Node }

// ReadIndex gives the index that a linearizable read must wait for.
func (s peerService) ReadIndex(_ bool, index *uint64) (err error) {
	ctx, cancel := context.WithTimeout(s.node.life, peerTimeout)
	defer cancel()
	*index, err = s.node.leaderReadIndex(ctx)
	return err
}

// Positions takes a batch from the leader.
func (s peerService) Positions(batch []byte, _ *bool) error { return s.node.positions.Import(batch) }

// Clock gives this host's own wall clock.
func (s peerService) Clock(_ bool, wall *time.Duration) error {
	*wall, _ = s.node.time.read()
	return nil
}

// Past answers a node that has started empty.
func (s peerService) Past(_ bool, past *Past) error {
	ctx, cancel := context.WithTimeout(s.node.life, peerTimeout/2)
	defer cancel()
	*past = s.node.past(ctx)
	return nil
}

// Testify says whether the leader of a term is gone.
func (s peerService) Testify(term uint64, testimony *Testimony) error {
	*testimony = s.node.testify(term)
	return nil
}

// Audit gives this node's audit of a checkpoint.
func (s peerService) Audit(checkpoint uint64, result *ReplicaAudit) error {
	*result = s.node.ownAudit(checkpoint)
	return nil
}

// Report says how this node is.
func (s peerService) Report(_ bool, report *Report) error {
	*report = s.node.Report()
	return nil
}

func (n *Node) servePeers() {
	server := rpc.NewServer()
	if err := server.RegisterName("Peer", peerService{n}); err != nil {
		panic(err) // only if peerService has no methods of the right shape
	}
	n.consensus.wire.serve(peerChannel, &n.workers, func(conn net.Conn) { server.ServeConn(conn) })
	n.consensus.wire.serve(stateChannel, &n.readers, n.giveState)
}

func (p *peers) close() {
	for _, link := range p.links.Range {
		link.(*peerLink).drop(nil)
	}
}

// peerLink is a connection to one peer, made when it is needed.
type peerLink struct {
	wire        *wire
	id, address string

	mu     sync.Mutex
	conn   net.Conn
	client *rpc.Client
	drops  atomic.Uint64 // after each, the peer may be another process
}

// call may go on writing to reply after it has returned an error.
func (l *peerLink) call(ctx context.Context, method string, args, reply any) error {
	client, err := l.connect(ctx)
	if err != nil {
		return err
	}
	select {
	case done := <-client.Go("Peer."+method, args, reply, nil).Done:
		if _, answered := done.Error.(rpc.ServerError); done.Error != nil && !answered { //nolint:errorlint // net/rpc never wraps it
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

func (l *peerLink) connect(ctx context.Context) (*rpc.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Callers queue here while a peer is unreachable, and must not each dial in turn.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if l.client == nil {
		conn, err := l.wire.dial(peerChannel, l.address, peerTimeout/4)
		if err != nil {
			return nil, err
		}
		l.conn, l.client = conn, rpc.NewClient(conn)
	}
	// A frozen peer must not block the sender for ever.
	_ = l.conn.SetWriteDeadline(time.Now().Add(peerTimeout)) // on a closed connection the call fails too, and drops it
	return l.client, nil
}

// drop closes the connection if it is still the one that failed, or any with nil.
func (l *peerLink) drop(failed *rpc.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil && (failed == nil || failed == l.client) {
		l.client.Close()
		l.client = nil
		l.drops.Add(1)
	}
}
