package consensus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
	"tiffin/cell/refill"
	"tiffin/configs"
	"tiffin/raftfsm"
)

// fetchWait is shorter than the time for which a leader waits for the answer to a snapshot.
const fetchWait = 2 * time.Second

var errFetching = errors.New("this node is still fetching the state that the snapshot stands for")

// InstallSnapshots answers the leader's snapshots, one at a time, until ctx ends.
//
// A follower that has fallen behind the log is sent a snapshot, which is only a marker of how far its state
// must have come. It fetches a peer's state by itself while Raft runs on, and shows Raft the marker last.
func (r *Raft) InstallSnapshots(ctx context.Context, fetcher *refill.Fetcher) {
	in := &installer{raft: r, fetcher: fetcher}
	defer in.fetching.Wait()
	for {
		select {
		case call := <-r.Network.snapshots:
			answer, err := in.install(ctx, call.Command.(*raft.InstallSnapshotRequest), call.Reader)
			if unread, ok := call.Reader.(io.Closer); ok {
				unread.Close()
			}
			call.Respond(answer, err)
		case <-ctx.Done():
			return
		}
	}
}

type installer struct {
	raft     *Raft
	fetcher  *refill.Fetcher
	fetching sync.WaitGroup
	fetched  chan struct{} // closed when the fetch that is under way ends; nil if there is none
}

func (in *installer) install(ctx context.Context, request *raft.InstallSnapshotRequest, snapshot io.Reader) (any, error) {
	network := in.raft.Network
	// A heartbeat makes Raft take the leader's term, and finish all requests that came before.
	heartbeat := &raft.AppendEntriesRequest{RPCHeader: request.RPCHeader, Term: request.Term}
	if heard := network.ask(raft.RPC{Command: heartbeat}); heard.Error != nil {
		return nil, heard.Error
	}
	if term := in.raft.CurrentTerm(); term > request.Term {
		return &raft.InstallSnapshotResponse{RPCHeader: ownHeader, Term: term}, nil
	}
	marker, err := in.receive(ctx, request, snapshot)
	if err != nil {
		return nil, err
	}
	// Raft would take an old snapshot too, and go back to the members that it lists.
	if request.LastLogIndex <= in.raft.AppliedIndex() {
		return &raft.InstallSnapshotResponse{RPCHeader: ownHeader, Term: request.Term, Success: true}, nil
	}
	request.Size = int64(len(marker))
	installed := network.ask(raft.RPC{Command: request, Reader: bytes.NewReader(marker)})
	return installed.Response, installed.Error
}

// receive brings the state as far as a snapshot, and returns the marker to show to Raft.
func (in *installer) receive(ctx context.Context, request *raft.InstallSnapshotRequest, snapshot io.Reader) ([]byte, error) {
	if raftfsm.HoldsState(request.Size) {
		return in.receiveVersion1Snapshot(snapshot)
	}
	marker, err := io.ReadAll(snapshot)
	if err != nil {
		return nil, err
	}
	return marker, in.catchUpWith(ctx, marker)
}

// catchUpWith fetches states until one has reached a marker. If that takes long, it fails while the fetch
// goes on, and the leader asks again.
func (in *installer) catchUpWith(ctx context.Context, marker []byte) error {
	for {
		err := in.checkReached(marker)
		if !errors.Is(err, raftfsm.ErrBehind) {
			return err
		}
		if in.fetched == nil {
			in.startFetch(ctx, marker)
		}
		select {
		case <-in.fetched:
			in.fetched = nil
		case <-time.After(fetchWait):
			return errFetching
		}
		if ctx.Err() != nil {
			return errFetching
		}
	}
}

// checkReached returns raftfsm.ErrBehind if the state has not come as far as a marker.
func (in *installer) checkReached(marker []byte) error {
	return in.raft.options.Replica.Restore(io.NopCloser(bytes.NewReader(marker)))
}

func (in *installer) startFetch(ctx context.Context, marker []byte) {
	fetched := make(chan struct{})
	in.fetched = fetched
	in.fetching.Go(func() {
		defer close(fetched)
		err := in.fetcher.FromAny(ctx, in.sources(), func() error { return in.checkReached(marker) })
		if err != nil && ctx.Err() == nil {
			in.raft.options.Log.Warn("this node is behind the log, and no peer could give its state", "cause", err)
			wait.Sleep(ctx, fetchWait) // Each try makes a peer read its whole file.
		}
	})
}

// sources returns the peers that could give their state. The leader comes first, since it surely has all that it asks for.
func (in *installer) sources() (members []configs.Member) {
	if leader := in.raft.LeaderMember(); leader.ID != "" && leader.ID != in.raft.Peers.Self() {
		members = append(members, leader)
	}
	for _, other := range in.raft.Peers.Others() {
		if !slices.Contains(members, other.Member) {
			members = append(members, other.Member)
		}
	}
	return members
}
