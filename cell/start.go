package cell

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"tiffin/cell/backup/objects"
	"tiffin/cell/clock"
	"tiffin/cell/compare"
	"tiffin/cell/consensus"
	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/diskhealth"
	"tiffin/cell/election"
	"tiffin/cell/faults"
	"tiffin/cell/founding"
	"tiffin/cell/internal/wait"
	"tiffin/cell/marketplace"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/cell/positions"
	"tiffin/cell/refill"
	"tiffin/cell/relay"
	"tiffin/cell/repair"
	"tiffin/cell/replica"
	"tiffin/cell/search"
	"tiffin/cell/snapshots"
	"tiffin/cell/wire"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
)

// Options configures a node.
type Options struct {
	Config configs.Node
	Log    *slog.Logger
	// InMemory runs a cell of one without network or disk, for replaying a day quickly.
	InMemory bool
	// Provider carries the payment provider's requests. If it is nil, the network does.
	Provider http.RoundTripper
	// Format makes the messages that the relay sends.
	Format relay.Format
	// FoundAgain lets empty nodes found the city although it has existed.
	FoundAgain bool
	// MarkerDir, if set, is where the node records that its city exists.
	MarkerDir string
}

// builder is a node that is being started, with the parts that the node itself does not need afterwards.
type builder struct {
	*Node
	scrubber *diskhealth.Scrubber
	auditor  *compare.Auditor
	guard    *founding.Guard
}

// Start opens a node's files and joins its cell. It does not wait for a leader.
func Start(options Options) (*Node, error) {
	n, err := newNode(options)
	if err != nil {
		return nil, err
	}
	guard := &founding.Guard{Config: n.config, Now: time.Now, Overruled: options.FoundAgain, MarkerDir: options.MarkerDir}
	b := &builder{Node: n, guard: guard}
	var store objects.Store
	if n.config.Backup.IsSet() && !options.InMemory {
		store, err = objects.New(n.config.Backup, n.config.City.ID)
		if err != nil {
			return nil, err
		}
	}
	if err := b.openState(options.InMemory); err != nil {
		return nil, err
	}
	if err := b.startRaft(options.InMemory); err != nil {
		return nil, errors.Join(err, n.replica.Close())
	}
	n.elector = election.New(n.raft, time.Duration(n.config.Raft.ElectionTimeout), n.log)
	n.comparer = compare.New(n.replica, n.raft.Peers, b.auditor, n.forks)
	n.monitor = &membership.Monitor{Raft: n.raft, Config: n.config, OwnReport: n.Report, Fail: n.lifetime.fail}

	if store != nil {
		b.startShipping(store)
	}
	life := n.lifetime
	flushInterval := time.Duration(n.config.Raft.FlushInterval)
	life.endBeforeRaft.Go(n.followLeadership)
	life.endAfterRaft.Go(func() { wait.Every(life.ctx, flushInterval, n.replica.FlushWatched) })
	life.run(&life.endAfterRaft, n.Positions.KeepExpiring)
	life.run(&life.endAfterRaft, n.Menus.KeepUpToDate)
	if !options.InMemory {
		b.servePeers()
		b.watchDisk()
		b.watchCell()
		b.finishErasures()
	}
	n.closeOnce = sync.OnceValue(n.close)
	return n, nil
}

// newNode makes the parts that need neither the state nor Raft.
func newNode(options Options) (*Node, error) {
	config := options.Config
	ownCity, err := newCity(options)
	if err != nil {
		return nil, err
	}
	identity, err := config.TLS.Identity()
	if err != nil {
		return nil, fmt.Errorf("tls.%w", err)
	}
	injector := faults.New(config.Testing.FaultsFile, options.Log)
	n := &Node{
		Clock:       clock.NewCell(clock.Host(injector.ClockSkew)),
		config:      config,
		log:         options.Log,
		dir:         datadir.Dir{Path: config.DataDir, Faults: injector},
		credentials: wire.NewCredentials(identity, config.City.ID),
		city:        ownCity,
		lifetime:    newLifetime(options.Log),
	}
	n.Positions = positions.NewTracker(n.Now)
	return n, nil
}

// openState opens the replica, and makes the parts that need only that. Raft calls some of them while it starts.
func (b *builder) openState(inMemory bool) error {
	life := b.lifetime
	local, err := replica.Open(replica.Options{
		Dir:      b.dir,
		InMemory: inMemory,
		Log:      b.log,
		Fail:     life.fail,
		OnChange: func(changes state.Changes) {
			if l := b.leadership.Load(); l != nil {
				l.onChange(changes)
			}
		},
		OnCheckpoint: func(copied *raftfsm.Copy) { b.auditor.Start(copied) },
	})
	if err != nil {
		return err
	}
	if local.Founded() {
		if err := datadir.CheckCity(local.City(), b.config); err != nil {
			return errors.Join(err, local.Close())
		}
	}
	b.replica = local
	b.Marketplace = marketplace.New(local, b.city.browse, b.Now)
	b.Menus = search.New(local, b.Marketplace, b.Now)
	b.backups = backups{replica: local, dataDir: b.dir.Path, writers: &life.stateReaders, log: b.log}
	b.scrubber = diskhealth.NewScrubber(local, b.log)
	b.auditor = compare.NewAuditor(local, &life.stateReaders, func() { b.scrubber.ScrubLog(life.ctx) })
	b.forks = &compare.Forks{Dir: b.dir, Log: b.log, Now: b.Clock.Now, FlushState: local.Flush, Fail: life.fail}
	return nil
}

func (b *builder) startRaft(inMemory bool) (err error) {
	options := consensus.Options{
		Config:     b.config,
		Replica:    b.replica,
		Log:        b.log,
		LibraryLog: consensus.NewLibraryLog(b.log),
		OnVoters:   func(ids []string) { b.Clock.SetVoters(ids, b.config.ID) },
	}
	if inMemory {
		b.raft, err = consensus.StartInMemory(options)
		return err
	}
	logs, err := disk.OpenLog(disk.LogOptions{
		Path:        b.dir.File(datadir.LogFile),
		BeforeWrite: b.dir.Faults.BeforeWrite,
		CanSpare:    b.scrubber.DropIfApplied,
		OnFailure:   b.lifetime.fail,
	})
	if err != nil {
		return err
	}
	b.raft, err = b.checkFilesAndStartRaft(options, logs)
	if err != nil {
		return errors.Join(err, logs.Close())
	}
	b.scrubber.SetRaft(b.raft)
	return nil
}

func (b *builder) checkFilesAndStartRaft(options consensus.Options, logs *disk.Log) (*consensus.Raft, error) {
	markers, err := snapshots.Open(b.dir.Path, options.LibraryLog)
	if err != nil {
		return nil, err
	}
	b.forks.Load(logs)
	startup := repair.Startup{
		Config:      b.config,
		Dir:         b.dir,
		Logs:        logs,
		Snapshots:   markers,
		Replica:     b.replica,
		Credentials: b.credentials,
		ForkIndex:   b.forks.LastIndex(),
		Log:         b.log,
	}
	isUsed, err := startup.Run(b.lifetime.ctx)
	if err != nil {
		return nil, err
	}
	// A node that has peers waits for them instead, since one may have been restored.
	if !isUsed && len(b.config.Members) == 1 {
		if objection := b.guard.Look(b.lifetime.ctx); objection != "" {
			return nil, errors.New(objection)
		}
	}
	return consensus.Start(b.lifetime.healthy, options, consensus.DiskOptions{
		Logs:        logs,
		Snapshots:   markers,
		IsUsed:      isUsed,
		Credentials: b.credentials,
		HasFork:     b.forks.HasFork,
	})
}

// servePeers answers the other nodes' calls, and their requests for the state.
func (b *builder) servePeers() {
	life := b.lifetime
	peer.Serve(life.ctx, b.raft.Port, &life.endAfterRaft, peer.Handlers{
		ReadIndex:     b.leaderReadIndex,
		TakePositions: b.Positions.Index.Import,
		Clock:         b.Clock.HostWall,
		History:       b.history,
		CheckLeader:   b.elector.CheckLeader,
		Audit:         b.auditor.Result,
		Digest:        b.comparer.DigestForPeer,
		Report:        b.Report,
	})
	sender := &refill.Sender{Replica: b.replica, Dir: b.dir, HasFork: b.forks.HasFork, Log: b.log}
	b.raft.Port.Serve(wire.StateChannel, &life.stateReaders, func(conn net.Conn) { sender.Send(life.ctx, conn) })
}

// watchDisk starts the loops that look after the node's files.
func (b *builder) watchDisk() {
	life := b.lifetime
	watchdog := &diskhealth.Watchdog{
		Timeout:   time.Duration(b.config.Raft.DiskTimeout),
		DataDir:   b.dir.Path,
		LogWrites: &b.raft.Logs.Writes,
		Applies:   &b.replica.Applies,
		Flushes:   &b.replica.Flushes,
		Port:      b.raft.Port,
		Log:       b.log,
		Fail:      life.fail,
	}
	checkFiles := func() {
		if err := b.dir.CheckFiles(); err != nil {
			life.fail(err)
		}
	}
	life.run(&life.stateReaders, b.scrubber.Run)
	life.run(&life.endAfterRaft, b.scrubber.DropDamaged)
	life.run(&life.endAfterRaft, watchdog.Run)
	life.endAfterRaft.Go(func() { wait.Every(life.ctx, time.Second, checkFiles) })
}

// watchCell starts the loops that keep the node in step with its peers.
func (b *builder) watchCell() {
	life, peers := b.lifetime, b.raft.Peers
	ctx := life.ctx
	fetcher := &refill.Fetcher{Replica: b.replica, Credentials: b.credentials, Log: b.log}

	life.endAfterRaft.Go(func() { wait.Every(ctx, peer.RefreshInterval, func() { peers.Refresh() }) })
	life.endAfterRaft.Go(func() { peers.WithEach(ctx, b.monitor.WatchForRemoval) })
	life.endAfterRaft.Go(func() { peers.WithEach(ctx, b.pollClock) })
	life.endAfterRaft.Go(func() { b.Clock.WarnOfSkew(ctx, b.log) })

	life.run(&life.endAfterRaft, b.elector.WatchHangUps)
	life.run(&life.endAfterRaft, b.elector.WatchLeader)
	life.endAfterRaft.Go(func() { b.raft.InstallSnapshots(ctx, fetcher) })
	// The entries up to the last fork may hold its cause, and must never be handed on.
	life.endAfterRaft.Go(func() { b.raft.CompactOnceApplied(ctx, b.forks.LastIndex()) })

	life.run(&life.endBeforeRaft, b.comparer.KeepComparingDigests)
	life.run(&life.endBeforeRaft, b.comparer.JudgeCheckpoints)
	life.run(&life.endBeforeRaft, b.learnOrigin)
	if b.raft.Newcomer.IsAsking() {
		life.run(&life.endAfterRaft, b.join)
	}
}
