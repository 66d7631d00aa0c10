package consensus

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/cell/wire"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
)

const redialPause = 50 * time.Millisecond

// Transport is Raft's network. It embeds the library's concrete type, since wrapping
// the interface would silently turn pre-vote off.
type Transport struct {
	*raft.NetworkTransport
	*inbox
	replica *replica.Replica
	hasFork func() bool
}

func newTransport(port *wire.Port, newcomer *Newcomer, options Options, hasFork func() bool) *Transport {
	t := &Transport{inbox: newInbox(newcomer, port.Closed()), replica: options.Replica, hasFork: hasFork}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:                  port,
		ServerAddressProvider:   addressBook{listed: options.Config.Members, raft: &t.raft},
		Logger:                  options.LibraryLog,
		MaxPool:                 4,
		Timeout:                 5 * time.Second,
		MsgpackUseNewTimeFormat: true,
		// At the default of 2 the pipeline has no buffer, and one failed reply can block its sender for good.
		MaxRPCsInFlight: 32,
	})
	go t.admitAll(t.NetworkTransport.Consumer())
	return t
}

// Consumer gives Raft the requests that the inbox has admitted.
func (t *Transport) Consumer() <-chan raft.RPC { return t.admitted }

// SetHeartbeatHandler ignores Raft's own handler, which is not safe to run beside its main loop.
func (t *Transport) SetHeartbeatHandler(func(raft.RPC)) {
	t.NetworkTransport.SetHeartbeatHandler(t.answerHeartbeat)
}

// RequestPreVote fails on a node that started empty and has yet to catch up.
func (t *Transport) RequestPreVote(
	id raft.ServerID, target raft.ServerAddress, request *raft.RequestPreVoteRequest, reply *raft.RequestPreVoteResponse,
) error {
	if !t.newcomer.allows(request) {
		return errNewcomer
	}
	return t.NetworkTransport.RequestPreVote(id, target, request, reply)
}

// RequestVote fails on a node that started empty and has yet to catch up.
func (t *Transport) RequestVote(
	id raft.ServerID, target raft.ServerAddress, request *raft.RequestVoteRequest, reply *raft.RequestVoteResponse,
) error {
	if !t.newcomer.allows(request) {
		return errNewcomer
	}
	return t.NetworkTransport.RequestVote(id, target, request, reply)
}

// AppendEntries keeps trying to deliver entries while their term lasts. Left to itself,
// Raft backs off for up to ten seconds, and a restarted node would lag for that long.
func (t *Transport) AppendEntries(
	id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse,
) error {
	send := func() error { return t.NetworkTransport.AppendEntries(id, target, request, reply) }
	isHeartbeat := request.LeaderCommitIndex == 0 && request.PrevLogEntry == 0 && len(request.Entries) == 0
	if isHeartbeat {
		return send()
	}
	return t.retryWhileLeading(id, request.Term, send)
}

// InstallSnapshot keeps offering a marker until the peer has fetched a state that has come as far.
func (t *Transport) InstallSnapshot(
	id raft.ServerID, target raft.ServerAddress,
	request *raft.InstallSnapshotRequest, reply *raft.InstallSnapshotResponse, data io.Reader,
) error {
	if t.replica.CellVersion() == state.Version1 {
		return t.sendVersion1Snapshot(id, target, request, reply)
	}
	marker, err := raftfsm.MarkerOf(data)
	if err != nil {
		return err
	}
	request.Size = int64(len(marker))
	return t.retryWhileLeading(id, request.Term, func() error {
		return t.NetworkTransport.InstallSnapshot(id, target, request, reply, bytes.NewReader(marker))
	})
}

// retryWhileLeading repeats send until it succeeds, for as long as this node leads in the term and the peer is a member.
func (t *Transport) retryWhileLeading(id raft.ServerID, term uint64, send func() error) error {
	for {
		err := send()
		if err == nil {
			return nil
		}
		time.Sleep(redialPause)
		node := t.raft.Load()
		if node == nil || node.State() != raft.Leader || node.CurrentTerm() != term {
			return err
		}
		servers := node.GetConfiguration().Configuration().Servers
		if !slices.ContainsFunc(servers, func(server raft.Server) bool { return server.ID == id }) {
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
	known := append(peer.MembersOf(logged, b.listed), peer.Listed(b.listed)...)
	if member, found := peer.Find(known, string(id)); found {
		return raft.ServerAddress(member.Raft), nil
	}
	return "", fmt.Errorf("%s is no member", id)
}
