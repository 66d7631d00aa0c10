// Package consensus runs hashicorp/raft for one node, and guards against that library's known faults.
// docs/raft.md lists the faults.
//
// Start with [Start], which returns a [Raft]. Requests to other nodes leave through [Transport], and requests
// from them arrive through inbox.go. [Quorum] confirms a leader for reads, [Newcomer] keeps a node that started
// empty out of elections, and install.go refills a follower that has fallen behind the log.
// Package election decides when to campaign and when to step down.
package consensus

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/cell/snapshots"
	"tiffin/cell/wire"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
)

// These refusals answer a request that needs the leader.
var (
	ErrNotLeader      = refusal.New(refusal.Unavailable, "this node is not its city's leader")
	ErrOutcomeUnknown = refusal.New(refusal.OutcomeUnknown,
		"the write may have been applied; repeat it with the same Idempotency-Key")
)

// libraryTimeoutFactor is the length of the library's own timers, in election timeouts. They are only a last resort,
// so this is more than package election ever waits.
const libraryTimeoutFactor = 40

// Options configures Raft, on disk or in memory.
type Options struct {
	Config  configs.Node
	Replica *replica.Replica
	Log     *slog.Logger
	// LibraryLog is what [NewLibraryLog] returns.
	LibraryLog hclog.Logger
	// OnVoters is told the voters' ids each time that the members are read.
	OnVoters func(ids []string)
}

// DiskOptions is what Raft also needs on a real disk and network.
type DiskOptions struct {
	Logs        *disk.Log
	Snapshots   *snapshots.Store
	IsUsed      bool // whether Raft has run on these stores before
	Credentials *wire.Credentials
	// HasFork tells whether this node knows that its state differs from a peer's.
	HasFork func() bool
}

// Raft is the library's node, with the stores and the network that it runs on.
type Raft struct {
	*raft.Raft
	Peers     *peer.Group
	Newcomer  *Newcomer
	Snapshots raft.SnapshotStore

	// These are nil in memory.
	Port    *wire.Port
	Network *Transport
	Logs    *disk.Log
	Cache   *raft.LogCache // stands in front of Logs

	options   Options
	transport closableTransport // Network, or one in memory
}

type closableTransport interface {
	raft.Transport
	raft.WithClose
}

// Start runs Raft on files that have been checked. The node sends nothing more from the instant that healthy ends.
// If Start fails, the caller must close the log.
func Start(healthy context.Context, options Options, onDisk DiskOptions) (*Raft, error) {
	const cachedEntries = 512
	config, logs := options.Config, onDisk.Logs
	r := &Raft{options: options, Snapshots: onDisk.Snapshots, Logs: logs}

	var err error
	r.Newcomer, err = loadNewcomer(logs, !onDisk.IsUsed && len(config.Members) > 1)
	if err != nil {
		return nil, err
	}
	r.Cache, err = raft.NewLogCache(cachedEntries, logs)
	if err != nil {
		return nil, err
	}
	r.Port, err = wire.Listen(healthy, wire.Options{
		Listen:      config.RaftListen,
		Advertised:  config.Self().Raft,
		Credentials: onDisk.Credentials,
		RefusesRaft: r.Newcomer.IsAsking,
		Log:         options.Log,
	})
	if err != nil {
		return nil, err
	}
	r.Network = newTransport(r.Port, r.Newcomer, options, onDisk.HasFork)
	r.transport = r.Network

	settings := librarySettings(options)
	if !onDisk.IsUsed && len(config.Members) == 1 {
		err = raft.BootstrapCluster(settings, logs, logs, r.Snapshots, r.Network, peer.Configuration(config.Members))
	}
	if err == nil {
		fsm := machine{FSM: options.Replica.FSM, applies: &options.Replica.Applies, snapshots: onDisk.Snapshots, logs: r.Cache}
		r.Raft, err = raft.NewRaft(settings, fsm, r.Cache, logs, r.Snapshots, r.Network)
	}
	if err != nil {
		return nil, errors.Join(err, r.Network.Close())
	}
	r.Network.raft.Store(r.Raft)
	r.Peers = r.newPeers()
	return r, nil
}

// StartInMemory runs a cell of one, without network or disk.
func StartInMemory(options Options) (*Raft, error) {
	settings := librarySettings(options)
	setTimers(settings, 10*time.Millisecond) // A node that is alone need not wait for anyone before it leads.
	settings.SnapshotThreshold = math.MaxUint64

	logs := raft.NewInmemStore()
	address, network := raft.NewInmemTransport("")
	r := &Raft{options: options, transport: network, Snapshots: raft.NewDiscardSnapshotStore(), Newcomer: new(Newcomer)}
	alone := peer.Configuration([]configs.Member{{ID: options.Config.ID, Raft: string(address)}})
	if err := raft.BootstrapCluster(settings, logs, logs, r.Snapshots, network, alone); err != nil {
		return nil, err
	}
	var err error
	r.Raft, err = raft.NewRaft(settings, options.Replica.FSM, logs, logs, r.Snapshots, network)
	if err != nil {
		return nil, err
	}
	r.Peers = r.newPeers()
	return r, nil
}

func (r *Raft) newPeers() *peer.Group {
	return peer.NewGroup(peer.Options{
		Self:      r.options.Config.ID,
		Listed:    r.options.Config.Members,
		Logged:    r.configuration,
		Port:      r.Port,
		OnRefresh: r.options.OnVoters,
	})
}

func librarySettings(options Options) *raft.Config {
	config := options.Config
	settings := raft.DefaultConfig()
	settings.LocalID = raft.ServerID(config.ID)
	settings.Logger = options.LibraryLog
	setTimers(settings, libraryTimeoutFactor*time.Duration(config.Raft.ElectionTimeout))
	// On a quiet cell, this is how late followers hear of a commit.
	settings.CommitTimeout = 20 * time.Millisecond
	settings.BatchApplyCh = true
	settings.SnapshotInterval = time.Duration(config.Raft.SnapshotInterval)
	settings.SnapshotThreshold = config.Raft.SnapshotEntries
	settings.TrailingLogs = config.Raft.TrailingEntries
	// The state file is usually ahead of the snapshot. snapshots.Store.Verify covers the other cases.
	settings.NoSnapshotRestoreOnStart = true
	return settings
}

func setTimers(settings *raft.Config, timeout time.Duration) {
	settings.HeartbeatTimeout = timeout
	settings.ElectionTimeout = timeout
	settings.LeaderLeaseTimeout = timeout
}

// Stop shuts Raft down, and closes its network and its log.
func (r *Raft) Stop() error {
	stopping := r.Shutdown()
	// Raft waits for its calls to peers, and a frozen peer would not answer them.
	closeErr := r.transport.Close()
	if err := errors.Join(closeErr, stopping.Error()); err != nil || r.Logs == nil {
		return err
	}
	return r.Logs.Close()
}

// machine is the state machine as Raft calls it.
type machine struct {
	*raftfsm.FSM
	applies   *disk.Activity
	snapshots *snapshots.Store
	logs      raft.LogStore
}

// ApplyBatch lets the watchdog see an apply that waits for the disk.
func (m machine) ApplyBatch(entries []*raft.Log) []any {
	m.applies.Begin()
	defer m.applies.End()
	return m.FSM.ApplyBatch(entries)
}

// Restore also drops the entries that the snapshot has made stale.
func (m machine) Restore(snapshot io.ReadCloser) error {
	if err := m.FSM.Restore(snapshot); err != nil {
		return err
	}
	return m.snapshots.AlignLog(m.logs)
}
