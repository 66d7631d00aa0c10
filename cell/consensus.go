package cell

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm"
)

// consensus is Raft with the stores and the network that it runs on.
type consensus struct {
	*raft.Raft
	transport interface {
		raft.Transport
		raft.WithClose
	}
	snapshots raft.SnapshotStore
	newcomer  *newcomer

	// These are nil in memory.
	wire    *wire
	network *transport
	log     *disk.Log
	cache   *raft.LogCache
}

// machine is the state machine as Raft calls it.
type machine struct {
	*raftfsm.FSM
	applies   *disk.Activity
	snapshots *snapshotStore
	logs      raft.LogStore
}

// ApplyBatch shows the watchdog an apply that waits for the disk.
func (m machine) ApplyBatch(entries []*raft.Log) []any {
	m.applies.Begin()
	defer m.applies.End()
	return m.FSM.ApplyBatch(entries)
}

func (m machine) Restore(snapshot io.ReadCloser) error {
	if err := m.FSM.Restore(snapshot); err != nil {
		return err
	}
	return m.snapshots.alignLog(m.logs)
}

func raftConfig(config configs.Node, log *slog.Logger) *raft.Config {
	election := time.Duration(config.Raft.ElectionTimeout)
	settings := raft.DefaultConfig()
	settings.LocalID = raft.ServerID(config.ID)
	settings.Logger = raftLogger(log)
	settings.HeartbeatTimeout, settings.ElectionTimeout, settings.LeaderLeaseTimeout = election, election, election
	// On a quiet cell, this is how late followers hear of a commit.
	settings.CommitTimeout = 20 * time.Millisecond
	settings.BatchApplyCh = true
	settings.SnapshotInterval = time.Duration(config.Raft.SnapshotInterval)
	settings.SnapshotThreshold = config.Raft.SnapshotEntries
	settings.TrailingLogs = config.Raft.TrailingEntries
	// The state file is usually ahead of the snapshot. snapshotStore.vouch covers the rest.
	settings.NoSnapshotRestoreOnStart = true
	return settings
}

func (n *Node) startOnDisk() (c *consensus, err error) {
	const cachedEntries = 512
	config, settings := n.config, raftConfig(n.config, n.log)
	logs, err := disk.OpenLog(disk.LogOptions{Path: n.file(logFile), BeforeWrite: n.faults.BeforeWrite, CanSpare: n.canSpare, OnFailure: n.fail})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, logs.Close())
		}
	}()
	snapshots, err := openSnapshots(config.DataDir, n.fsm, settings.Logger)
	if err != nil {
		return nil, err
	}
	used, err := isUsed(logs, snapshots)
	if err != nil {
		return nil, err
	}
	if err := n.checkDirectory(logs, snapshots, used); err != nil {
		return nil, err
	}
	c = &consensus{snapshots: snapshots, log: logs}
	if c.newcomer, err = loadNewcomer(logs, !used && len(config.Members) > 1); err != nil {
		return nil, err
	}
	if c.cache, err = raft.NewLogCache(cachedEntries, logs); err != nil {
		return nil, err
	}
	if c.wire, err = listen(n.sound, config, n.credentials, &c.newcomer.asking, n.log); err != nil {
		return nil, err
	}
	c.network = newTransport(c.wire, config.Members, c.newcomer, settings.Logger)
	if c.transport = c.network; !used && len(config.Members) == 1 {
		err = raft.BootstrapCluster(settings, logs, logs, snapshots, c.network, membership(config.Members))
	}
	if err == nil {
		c.Raft, err = raft.NewRaft(settings, machine{n.fsm, &n.applies, snapshots, c.cache}, c.cache, logs, snapshots, c.network)
	}
	if err != nil {
		return nil, errors.Join(err, c.network.Close())
	}
	c.network.raft.Store(c.Raft)
	n.running.Store(c)
	return c, nil
}

func startInMemory(config configs.Node, fsm *raftfsm.FSM, log *slog.Logger) (*consensus, error) {
	settings := raftConfig(config, log)
	// Alone, it need not wait for anyone before it leads.
	const election = 10 * time.Millisecond
	settings.HeartbeatTimeout, settings.ElectionTimeout, settings.LeaderLeaseTimeout = election, election, election
	settings.SnapshotThreshold = math.MaxUint64
	logs, snapshots := raft.NewInmemStore(), raft.NewDiscardSnapshotStore()
	address, network := raft.NewInmemTransport("")
	alone := membership([]configs.Member{{ID: config.ID, Raft: string(address)}})
	if err := raft.BootstrapCluster(settings, logs, logs, snapshots, network, alone); err != nil {
		return nil, err
	}
	node, err := raft.NewRaft(settings, fsm, logs, logs, snapshots, network)
	return &consensus{Raft: node, transport: network, snapshots: snapshots, newcomer: new(newcomer)}, err
}

func (c *consensus) snapshotIndex() uint64 {
	index, _ := strconv.ParseUint(c.Stats()["last_snapshot_index"], 10, 64)
	return index
}

func (c *consensus) stop() error {
	stopping := c.Shutdown()
	// Raft waits for its calls to peers, and a frozen peer would not answer them.
	disconnected := c.transport.Close()
	if err := errors.Join(disconnected, stopping.Error()); err != nil || c.log == nil {
		return err
	}
	return c.log.Close()
}
