// Package cell runs one node of a city's Raft cell. It proposes commands, reads and
// watches the state, and while it leads it runs the timers, payments and dispatch.
package cell

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cell/browse"
	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// Options configures a node.
type Options struct {
	Config configs.Node
	Log    *slog.Logger
	// InMemory runs a cell of one without network or disk, for replaying a day quickly.
	InMemory bool
	// Provider carries the payment provider's requests. If nil, the network does.
	Provider http.RoundTripper
}

// Node is one member of a cell.
type Node struct {
	config   configs.Node
	log      *slog.Logger
	founding raftfsm.Lead

	fsm       *raftfsm.FSM
	consensus *consensus
	peers     *peers
	gateway   *gateway.Gateway
	browse    *browse.Model
	positions *geoindex.Index
	watchers  watchers
	applied   broadcast
	reign     atomic.Pointer[reign] // nil unless this node leads

	life      context.Context // ends when the node closes or fails
	end       context.CancelCauseFunc
	reigns    sync.WaitGroup // end before Raft stops
	workers   sync.WaitGroup // end after it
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
		n.consensus, err = startOnDisk(n.config, n.fsm, n.log)
	}
	if err != nil {
		return nil, errors.Join(err, n.fsm.Close())
	}
	n.peers = servePeers(n)
	n.reigns.Go(n.followLeadership)
	n.workers.Go(func() { every(n.life, time.Duration(n.config.Raft.FlushInterval), n.flush) })
	n.workers.Go(func() { every(n.life, positionLife, n.expirePositions) })
	n.closeOnce = sync.OnceValue(n.close)
	return n, nil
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
	n := &Node{
		config:    config,
		log:       options.Log,
		founding:  raftfsm.Lead{City: cityOf(config), FirstRules: firstRules, Terms: provider.Terms()},
		gateway:   provider,
		browse:    browse.New(boundary),
		positions: geoindex.NewIndex(positionLife),
	}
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
	options := raftfsm.Options{Log: n.log, OnChange: n.onChange, OnHalt: n.end}
	if !inMemory {
		if err := os.MkdirAll(n.config.DataDir, 0o700); err != nil {
			return fmt.Errorf("data_dir: %w", err)
		}
		options.Path = filepath.Join(n.config.DataDir, "state.db")
	}
	if n.fsm, err = raftfsm.Open(options); err != nil {
		return err
	}
	if n.Founded() {
		if err := checkCity(describe(n.city()), n.config); err != nil {
			return errors.Join(err, n.fsm.Close())
		}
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
	n.applied.notify()
	n.watchers.notify(changes)
	if r := n.reign.Load(); r != nil {
		r.onChange(changes)
	}
}

// A failed flush halts the state machine, which ends the node.
func (n *Node) flush() { _ = n.fsm.Flush() }

// Failed is closed when the node can go on no longer. Close then returns the reason.
func (n *Node) Failed() <-chan struct{} { return n.life.Done() }

// Close hands leadership over, and stops the node.
func (n *Node) Close() error { return n.closeOnce() }

func (n *Node) close() error {
	failure := context.Cause(n.life)
	if n.reign.Load() != nil && len(n.config.Members) > 1 {
		if err := n.consensus.LeadershipTransfer().Error(); err != nil {
			n.log.Warn("could not hand leadership over", "error", err)
		}
	}
	n.end(nil)
	n.reigns.Wait()
	stopped := n.consensus.stop()
	n.peers.close()
	n.workers.Wait()
	n.gateway.Close()
	if failure == nil {
		failure = n.fsm.Flush()
	}
	return errors.Join(failure, stopped, n.fsm.Close())
}

// Status is a node's view of its cell.
type Status struct {
	Role                         string
	Leader                       configs.Member // zero if none is known
	Term, Applied, SnapshotIndex uint64
}

// Status needs no leader.
func (n *Node) Status() Status {
	status := Status{
		Role:          strings.ToLower(n.consensus.State().String()),
		Leader:        n.Leader(),
		Term:          n.consensus.CurrentTerm(),
		SnapshotIndex: n.consensus.snapshotIndex(),
	}
	n.View(func(s *raftfsm.State) { status.Applied = s.Applied() })
	return status
}

// Leader is the member that this node takes for the leader, or zero.
func (n *Node) Leader() configs.Member {
	_, id := n.consensus.LeaderWithID()
	for _, member := range n.config.Members {
		if member.ID == string(id) {
			return member
		}
	}
	return configs.Member{}
}
