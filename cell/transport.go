package cell

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/configs"
)

const redialPause = 50 * time.Millisecond

// transport is Raft's network. It embeds the concrete type, since wrapping the
// interface would silently turn pre-vote off.
type transport struct {
	*raft.NetworkTransport
	raft     atomic.Pointer[raft.Raft]
	newcomer *newcomer
	admitted chan raft.RPC
	closed   <-chan struct{}
}

func newTransport(link *wire, members []configs.Member, standing *newcomer, logger hclog.Logger) *transport {
	t := &transport{newcomer: standing, admitted: make(chan raft.RPC), closed: link.open.Done()}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:                  link,
		ServerAddressProvider:   addressBook{members, &t.raft},
		Logger:                  logger,
		MaxPool:                 4,
		Timeout:                 5 * time.Second,
		MsgpackUseNewTimeFormat: true,
		// At the default of 2 the pipeline has no buffer, and one failed reply can block its sender for good.
		MaxRPCsInFlight: 32,
	})
	go t.admitRequests()
	return t
}

// Consumer gives Raft the requests that this node may answer.
func (t *transport) Consumer() <-chan raft.RPC { return t.admitted }

func (t *transport) admitRequests() {
	for {
		select {
		case call := <-t.NetworkTransport.Consumer():
			if t.newcomer.admits(call.Command) {
				t.deliver(call)
			} else {
				call.Respond(nil, errNewcomer)
			}
		case <-t.closed:
			return
		}
	}
}

func (t *transport) deliver(call raft.RPC) {
	select {
	case t.admitted <- call:
	case <-t.closed:
	}
}

// tellSelf returns once Raft has acted on a request.
func (t *transport) tellSelf(request any) {
	reply := make(chan raft.RPCResponse, 1)
	t.deliver(raft.RPC{Command: request, RespChan: reply})
	select {
	case <-reply:
	case <-t.closed:
	}
}

func (t *transport) RequestPreVote(id raft.ServerID, target raft.ServerAddress, request *raft.RequestPreVoteRequest, reply *raft.RequestPreVoteResponse) error {
	if !t.newcomer.admits(request) {
		return errNewcomer
	}
	return t.NetworkTransport.RequestPreVote(id, target, request, reply)
}

func (t *transport) RequestVote(id raft.ServerID, target raft.ServerAddress, request *raft.RequestVoteRequest, reply *raft.RequestVoteResponse) error {
	if !t.newcomer.admits(request) {
		return errNewcomer
	}
	return t.NetworkTransport.RequestVote(id, target, request, reply)
}

// AppendEntries keeps trying to deliver entries while their term lasts. Left to itself,
// Raft backs off for up to ten seconds, and a restarted node would lag for that long.
func (t *transport) AppendEntries(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse) error {
	send := func() error { return t.NetworkTransport.AppendEntries(id, target, request, reply) }
	if isHeartbeat := request.LeaderCommitIndex == 0 && request.PrevLogEntry == 0 && len(request.Entries) == 0; isHeartbeat {
		return send()
	}
	return t.insist(id, request.Term, send)
}

// InstallSnapshot reports a failure only once the peer is back. Raft then tries again, and each try copies the state file.
func (t *transport) InstallSnapshot(id raft.ServerID, target raft.ServerAddress, request *raft.InstallSnapshotRequest, reply *raft.InstallSnapshotResponse, data io.Reader) error {
	err := t.NetworkTransport.InstallSnapshot(id, target, request, reply, data)
	if err != nil {
		heartbeat := &raft.AppendEntriesRequest{RPCHeader: request.RPCHeader, Term: request.Term}
		_ = t.insist(id, request.Term, func() error {
			return t.NetworkTransport.AppendEntries(id, target, heartbeat, new(raft.AppendEntriesResponse))
		})
	}
	return err
}

func (t *transport) insist(peer raft.ServerID, term uint64, send func() error) error {
	for {
		err := send()
		if err == nil {
			return nil
		}
		time.Sleep(redialPause)
		node, isPeer := t.raft.Load(), func(server raft.Server) bool { return server.ID == peer }
		if node == nil || node.State() != raft.Leader || node.CurrentTerm() != term || !slices.ContainsFunc(node.GetConfiguration().Configuration().Servers, isPeer) {
			return err
		}
	}
}

// addressBook takes a member's address from the config, so that a host can move, or else from the log.
type addressBook struct {
	listed []configs.Member
	raft   *atomic.Pointer[raft.Raft]
}

func (b addressBook) ServerAddr(id raft.ServerID) (raft.ServerAddress, error) {
	var logged raft.Configuration
	if node := b.raft.Load(); node != nil {
		logged = node.GetConfiguration().Configuration()
	}
	if member, known := findMember(append(membersOf(logged, b.listed), membersOf(raft.Configuration{}, b.listed)...), string(id)); known {
		return raft.ServerAddress(member.Raft), nil
	}
	return "", fmt.Errorf("%s is no member", id)
}
