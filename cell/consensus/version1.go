package consensus

import (
	"errors"
	"io"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/refill"
)

// In a cell of version 1, a peer may run the first release. That release sends and expects the whole state
// inside Raft's snapshot, with its checksum in front, so the sender must first copy the state on its disk.

// sendVersion1Snapshot reports a failure only once the peer answers again, because Raft then retries,
// and each try copies the state file.
func (t *Transport) sendVersion1Snapshot(
	id raft.ServerID, target raft.ServerAddress, request *raft.InstallSnapshotRequest, reply *raft.InstallSnapshotResponse,
) error {
	if t.hasFork() {
		return errors.New("this node's state is in doubt, so it gives it to nobody")
	}
	exported, size, err := t.replica.ExportVersion1()
	if err != nil {
		return err
	}
	// The file is further on than the request says. The follower skips the entries that it then already has.
	request.Size = size
	err = t.NetworkTransport.InstallSnapshot(id, target, request, reply, exported)
	exported.Close()
	if err != nil {
		heartbeat := &raft.AppendEntriesRequest{RPCHeader: request.RPCHeader, Term: request.Term}
		_ = t.retryWhileLeading(id, request.Term, func() error {
			return t.NetworkTransport.AppendEntries(id, target, heartbeat, new(raft.AppendEntriesResponse))
		})
	}
	return err
}

// passVersion1Snapshot gives the installer a reader that fails if the leader freezes, since Raft's connection has
// no deadline. It answers only once it has read everything, or the connection would take the rest for the next request.
func (in *inbox) passVersion1Snapshot(call raft.RPC) {
	from, to := io.Pipe()
	answer := make(chan raft.RPCResponse, 1)
	select {
	case in.snapshots <- raft.RPC{Command: call.Command, Reader: from, RespChan: answer}:
	case <-in.closed:
		return
	}

	idle := time.AfterFunc(refill.IdleTimeout, func() {
		to.CloseWithError(errors.New("the leader has stopped sending its snapshot"))
	})
	forward := writerFunc(func(data []byte) (int, error) {
		idle.Stop()
		defer idle.Reset(refill.IdleTimeout)
		_, _ = to.Write(data) // This fails once the installer wants no more, and the rest is then discarded.
		return len(data), nil
	})
	_, err := io.Copy(forward, call.Reader)
	idle.Stop()
	to.CloseWithError(err)
	select {
	case response := <-answer:
		call.RespChan <- response
	case <-in.closed:
	}
}

// receiveVersion1Snapshot installs the state in a snapshot, and returns a marker to stand for it.
func (in *installer) receiveVersion1Snapshot(snapshot io.Reader) (marker []byte, err error) {
	local := in.raft.options.Replica
	if err := local.Restore(io.NopCloser(snapshot)); err != nil {
		return nil, err
	}
	return local.Marker()
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(data []byte) (int, error) { return write(data) }
