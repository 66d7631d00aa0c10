package cell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm/store"
)

// The state is only ever a function of the log. While the log and the votes are whole, a
// node may therefore take any replica's state in place of its own, with no risk to Raft.

const (
	// healPatience covers peers that are starting too.
	healPatience = 10 * time.Second
	// A transfer is given up after this much silence.
	transferSilence = 5 * time.Second
)

// setStateAside keeps a damaged file for inspection, and leaves the next start to replace it.
func (n *Node) setStateAside(cause error) error {
	aside := n.file(stateFile + ".damaged")
	if err := os.Rename(n.file(stateFile), aside); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w; it is now %s, and a start rebuilds it from the log or a peer", cause, aside)
}

func (n *Node) onHalt(cause error) {
	if errors.Is(cause, store.ErrDamaged) {
		cause = n.setStateAside(cause)
	}
	n.fail(cause)
}

// heal brings a state that is behind its snapshot up to it.
func (n *Node) heal(behind error, logs *disk.Log, snapshots *snapshotStore) error {
	if first, err := logs.FirstIndex(); err != nil || first == 1 {
		n.log.Warn("rebuilding the state from the log", "cause", behind)
		return errors.Join(err, snapshots.forget())
	}
	if len(n.config.Members) == 1 {
		return fmt.Errorf("%w; the log no longer goes back that far, and a cell of one has no peer to ask", behind)
	}
	n.log.Warn("asking the peers for their state", "cause", behind)
	ctx, cancel := context.WithTimeout(n.life, healPatience)
	defer cancel()
	for {
		var failures []error
		for _, peer := range n.config.Members {
			if peer.ID == n.config.ID {
				continue
			}
			err := n.fetchState(peer)
			if err == nil {
				err = snapshots.vouch()
			}
			if err == nil {
				n.log.Warn("took the state of a peer", "peer", peer.ID)
				return nil
			}
			failures = append(failures, fmt.Errorf("%s: %w", peer.ID, err))
		}
		if !pause(ctx, healPatience/50) {
			return fmt.Errorf("%w; no peer could give its own, so start the node again once one runs: %w", behind, errors.Join(failures...))
		}
	}
}

func (n *Node) fetchState(peer configs.Member) error {
	conn, err := n.credentials.dial(n.life, stateChannel, peer.Raft, peerTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	transfer := impatientConn{conn}
	for sign := []byte{stillCopying}; sign[0] == stillCopying; {
		if _, err := io.ReadFull(transfer, sign); err != nil {
			return err
		}
	}
	return n.fsm.Restore(transfer)
}

// What a node sends before its state. Copying a large file takes a while.
const stillCopying, stateFollows byte = 0, 1

type impatientConn struct{ net.Conn }

func (c impatientConn) Read(data []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(transferSilence))
	return c.Conn.Read(data)
}

func (n *Node) giveState(conn net.Conn) {
	defer conn.Close()
	copying, copied := context.WithCancel(n.life)
	var signs sync.WaitGroup
	signs.Go(func() { every(copying, transferSilence/5, func() { _, _ = conn.Write([]byte{stillCopying}) }) })
	exported, _, err := n.fsm.Export()
	copied()
	signs.Wait()
	if err == nil {
		_, err = io.Copy(conn, io.MultiReader(bytes.NewReader([]byte{stateFollows}), exported))
		err = errors.Join(err, exported.Close())
	}
	if err != nil {
		n.log.Warn("could not give a peer the state", "error", err)
	}
}
