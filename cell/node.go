// Package cell runs one node of a city's Raft cell. It proposes commands, reads and
// watches the state, and while it leads it runs the timers, payments, dispatch and the relay.
package cell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cell/browse"
	"tiffin/cell/disk"
	"tiffin/cell/faults"
	"tiffin/cell/payments/gateway"
	"tiffin/cell/relay"
	"tiffin/cell/roads"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// The files in a node's data_dir.
const logFile, stateFile = "raft.db", "state.db"

// Options configures a node.
type Options struct {
	Config configs.Node
	Log    *slog.Logger
	// InMemory runs a cell of one without network or disk, for replaying a day quickly.
	InMemory bool
	// Provider carries the payment provider's requests. If nil, the network does.
	Provider http.RoundTripper
	// Format makes the messages that the relay sends.
	Format relay.Format
}

// Node is one member of a cell.
type Node struct {
	config   configs.Node
	log      *slog.Logger
	founding raftfsm.Lead
	format   relay.Format

	fsm         *raftfsm.FSM
	consensus   *consensus
	credentials *credentials
	peers       *peers
	roster      atomic.Pointer[[]Member]
	reports     sync.Map // each peer's last *Report, by its id
	gateway     *gateway.Gateway
	browse      *browse.Model
	positions   *geoindex.Index
	roads       *roads.Times // nil without a maps provider
	watchers    watchers
	applied     broadcast
	reign       atomic.Pointer[reign] // nil unless this node leads
	time        *cellTime
	auditor     auditor
	faults      *faults.Injector // nil in production

	running          atomic.Pointer[consensus] // the same, for what Raft calls while it starts; nil in memory
	spareEntries     chan uint64
	applies, flushes disk.Activity
	restores         atomic.Uint64
	backingUp        atomic.Bool

	life      context.Context // ends when the node closes or fails
	end       context.CancelCauseFunc
	sound     context.Context // ends when it fails, and silences it
	silence   context.CancelFunc
	reigns    sync.WaitGroup // end before Raft stops
	workers   sync.WaitGroup // end after it
	readers   sync.WaitGroup // of the whole state; end once it closes
	closeOnce func() error
}

// Start opens a node's files and joins its cell. It does not wait for a leader.
func Start(options Options) (*Node, error) {
	n, err := newNode(options)
	if err != nil {
		return nil, err
	}
	if err := n.openState(options.InMemory); err != nil {
		return nil, err
	}
	if options.InMemory {
		n.consensus, err = startInMemory(n.config, n.fsm, n.log)
	} else {
		n.consensus, err = n.startOnDisk()
	}
	if err != nil {
		return nil, errors.Join(err, n.fsm.Close())
	}
	n.peers = &peers{wire: n.consensus.wire}
	n.readRoster()
	n.reigns.Go(n.followLeadership)
	n.workers.Go(func() { every(n.life, time.Duration(n.config.Raft.FlushInterval), n.flush) })
	n.workers.Go(func() { every(n.life, positionLife, n.expirePositions) })
	if !options.InMemory {
		n.startWatches()
	}
	n.closeOnce = sync.OnceValue(n.close)
	return n, nil
}

// startWatches starts what looks after the node's disk, clock and peers.
func (n *Node) startWatches() {
	n.servePeers()
	n.readers.Go(n.keepScrubbing)
	n.workers.Go(n.dropSpareEntries)
	n.workers.Go(n.watchDisk)
	n.workers.Go(func() { every(n.life, time.Second, n.checkFiles) })
	n.workers.Go(n.watchClock)
	n.workers.Go(n.followSuccession)
	n.workers.Go(func() { every(n.life, rosterInterval, func() { n.readRoster() }) })
	n.workers.Go(func() { n.withEachPeer(n.life, n.followClockOf) })
	n.workers.Go(func() { n.withEachPeer(n.life, n.followReportsOf) })
	n.reigns.Go(n.learnOrigin)
	if n.consensus.newcomer.asking.Load() {
		n.workers.Go(n.join)
	}
}

// newNode checks what the config loader cannot, before any file is touched.
func newNode(options Options) (*Node, error) {
	config, city := options.Config, options.Config.City
	boundary, err := geoindex.ParseZone(city.BoundaryGeoJSON)
	if err != nil {
		return nil, fmt.Errorf("%s: boundary: %s: %w", city.File, city.Boundary, err)
	}
	firstRules, err := FirstRules(city)
	if err != nil {
		return nil, err
	}
	provider, err := gateway.New(gateway.Options{Config: config.Payments, Currency: city.Currency, Transport: options.Provider})
	if err != nil {
		return nil, fmt.Errorf("%s: currency: %w", city.File, err)
	}
	identity, err := config.TLS.Identity()
	if err != nil {
		return nil, fmt.Errorf("tls.%w", err)
	}
	n := &Node{
		credentials:  &credentials{identity: identity, city: city.ID},
		config:       config,
		log:          options.Log,
		founding:     raftfsm.Lead{City: cityOf(config), FirstRules: firstRules, Terms: provider.Terms(), Origin: rand.Text()},
		format:       options.Format,
		gateway:      provider,
		spareEntries: make(chan uint64, 1),
		browse:       browse.New(boundary, city.Zone()),
		positions:    geoindex.NewIndex(positionLife),
		roads:        roads.New(config.Maps, options.Log),
	}
	n.faults = faults.New(config.Testing.FaultsFile, n.log)
	n.time = newCellTime(n.faults.ClockSkew)
	n.sound, n.silence = context.WithCancel(context.Background())
	n.life, n.end = context.WithCancelCause(context.Background())
	return n, nil
}

// FirstRules is the defaults with a city file's [rules] table laid over them.
func FirstRules(city configs.City) (rules.Rules, error) {
	patch, err := json.Marshal(city.Rules, json.Deterministic(true))
	if err != nil {
		return rules.Rules{}, fmt.Errorf("%s: rules: %w", city.File, refusal.OfJSON(err))
	}
	first, err := rules.Default().Patched(patch)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return first, fmt.Errorf("%s: rules.%s", city.File, refused.Detail)
	}
	return first, err
}

func (n *Node) openState(inMemory bool) (err error) {
	options := raftfsm.Options{Log: n.log, OnChange: n.onChange, OnHalt: n.onHalt, OnCheckpoint: n.onCheckpoint, At: n.at}
	if !inMemory {
		if err := os.MkdirAll(n.config.DataDir, 0o700); err != nil {
			return fmt.Errorf("data_dir: %w", err)
		}
		options.Path = n.file(stateFile)
	}
	if n.fsm, err = raftfsm.Open(options); errors.Is(err, store.ErrDamaged) {
		n.log.Error("the state cannot be used", "cause", n.setStateAside(err))
		n.fsm, err = raftfsm.Open(options)
	}
	if err != nil {
		return err
	}
	if n.Founded() {
		if err := checkCity(describe(n.city()), n.config); err != nil {
			return errors.Join(err, n.fsm.Close())
		}
	}
	return nil
}

func (n *Node) file(name string) string { return filepath.Join(n.config.DataDir, name) }

func (n *Node) at(point raftfsm.Point) error {
	if n.faults.Reach(point); point == raftfsm.BeforeFlush {
		return n.faults.BeforeWrite()
	}
	return nil
}

func (n *Node) city() (city raftfsm.City) {
	n.View(func(s *raftfsm.State) { city = s.City() })
	return city
}

// Founded tells whether the node has any state to serve.
func (n *Node) Founded() bool { return n.city().ID != "" }

func (n *Node) onChange(changes raftfsm.Changes) {
	if changes.Restored {
		n.restores.Add(1)
	}
	n.applied.notify()
	n.watchers.notify(changes)
	if r := n.reign.Load(); r != nil {
		r.onChange(changes)
	}
}
