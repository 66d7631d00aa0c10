package cell

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"strconv"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	bolt "go.etcd.io/bbolt"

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
	wire      *wire // nil in memory
	closeLog  func() error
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

func startOnDisk(config configs.Node, fsm *raftfsm.FSM, log *slog.Logger) (c *consensus, err error) {
	const cachedEntries = 512
	settings := raftConfig(config, log)
	logPath := filepath.Join(config.DataDir, "raft.db")
	logs, err := raftboltdb.New(raftboltdb.Options{
		Path:                    logPath,
		BoltOptions:             &bolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bolt.FreelistMapType, InitialMmapSize: 4 << 30},
		MsgpackUseNewTimeFormat: true,
	})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", logPath, err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, logs.Close())
		}
	}()
	snapshots, err := openSnapshots(config.DataDir, fsm, settings.Logger)
	if err != nil {
		return nil, err
	}
	used, err := raft.HasExistingState(logs, logs, snapshots)
	if err != nil {
		return nil, err
	}
	if err := checkLog(logs, logPath, snapshots, config); err != nil {
		return nil, err
	}
	cached, err := raft.NewLogCache(cachedEntries, logs)
	if err != nil {
		return nil, err
	}
	link, err := listen(config, log)
	if err != nil {
		return nil, err
	}
	network := newTransport(link, config.Members, settings.Logger)
	c = &consensus{transport: network, snapshots: snapshots, wire: link, closeLog: logs.Close}
	if !used {
		err = raft.BootstrapCluster(settings, logs, logs, snapshots, network, membership(config.Members))
	}
	if err == nil {
		c.Raft, err = raft.NewRaft(settings, fsm, cached, logs, snapshots, network)
	}
	if err != nil {
		return nil, errors.Join(err, network.Close())
	}
	network.raft.Store(c.Raft)
	if err := checkMembers(c.Raft, config); err != nil {
		return nil, errors.Join(err, c.Shutdown().Error())
	}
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
	return &consensus{Raft: node, transport: network, snapshots: snapshots, closeLog: func() error { return nil }}, err
}

func membership(members []configs.Member) (configuration raft.Configuration) {
	for _, member := range members {
		configuration.Servers = append(configuration.Servers, raft.Server{ID: raft.ServerID(member.ID), Address: raft.ServerAddress(member.Raft)})
	}
	return configuration
}

func (c *consensus) snapshotIndex() uint64 {
	index, _ := strconv.ParseUint(c.Stats()["last_snapshot_index"], 10, 64)
	return index
}

func (c *consensus) stop() error {
	stopping := c.Shutdown()
	// Raft waits for its calls to peers, and a frozen peer would not answer them.
	disconnected := c.transport.Close()
	return errors.Join(disconnected, stopping.Error(), c.closeLog())
}
