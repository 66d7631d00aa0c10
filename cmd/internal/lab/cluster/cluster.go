// Package cluster runs a whole deployment on loopback, as real processes: the payment
// sandbox, the nodes of each city and a router. The demo, the replay and the tests share it.
//
// Its directory holds:
//
//	jwt-secret        made once, and kept
//	backup.key        the same
//	backups/          the store of every city's continuous backup
//	configs/ID.toml   written at each start
//	data/ID/          a node's state
//	sandbox/          the payment provider's books, which outlive the loss of data/ as a real provider's would
//	logs/ID.log       all that the process printed
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
)

const startTimeout = 2 * time.Minute

// Options describes a cluster.
type Options struct {
	Binary       string // the tiffin binary; empty: the running one
	StartOn      string // optional: another tiffin binary, on which each node and the router run until Upgrade
	Dir          string // a cluster carries on from what an earlier one left here
	Port         int    // the router's; 0 picks a free one
	CityFiles    []string
	NodesPerCity int                   // 0 means 3
	Prepare      func() error          // optional: runs once Dir is this cluster's alone, before any process
	Tune         func(*configs.Node)   // optional: adjusts each node's config before it is saved
	TuneRouter   func(*configs.Router) // optional: the same for the router
	RestartAfter time.Duration         // restart a dead process after this long; 0: never

	// BeforeLaunch, if set, is given each city's nodes once their configs are saved, and before any process starts.
	BeforeLaunch func(nodes []configs.Node) error

	// OnChange, if set, is told of each death and recovery after the start and before Stop,
	// one at a time. It must not call Signal, Restart or Stop.
	OnChange func(Event)
}

// Cluster is a running deployment. It is safe for concurrent use.
type Cluster struct {
	options   Options
	dir       directory
	jwtSecret string
	client    *client.Client
	held      []io.Closer // the claims on the directory and the ports

	sandbox, router *process
	nodes           []*process

	running     context.Context // ends when Stop begins
	endRunning  context.CancelFunc
	supervisors sync.WaitGroup
	reporting   sync.Mutex
	stopOnce    sync.Once
	stopErr     error
}

// Start returns once every process is ready. ctx bounds only the start. If that fails,
// nothing is left running, and the error has the failing process's own message.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	cities, err := loadCities(options.CityFiles)
	if err != nil {
		return nil, err
	}
	if options.Binary == "" {
		options.Binary, err = os.Executable()
		if err != nil {
			return nil, fmt.Errorf("find the tiffin binary: %w", err)
		}
	}
	options.NodesPerCity = cmp.Or(options.NodesPerCity, 3)
	if !slices.Contains([]int{1, 3, 5}, options.NodesPerCity) {
		return nil, fmt.Errorf("a city has 1, 3 or 5 nodes, not %d", options.NodesPerCity)
	}
	c := &Cluster{options: options}
	c.running, c.endRunning = context.WithCancel(context.Background())
	err = c.configure(cities)
	if err == nil {
		err = c.launchAll(ctx)
	}
	if err != nil {
		_ = c.Stop() // its errors would only hide the cause
		return nil, err
	}
	for _, p := range c.processes() {
		c.supervisors.Go(func() { c.supervise(p) })
	}
	return c, nil
}

// launchAll starts everything before it waits, since no node is ready without a quorum.
func (c *Cluster) launchAll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, p := range c.processes() {
		if _, err := p.launch(c.running); err != nil {
			return err
		}
	}
	waits, ctx := errgroup.WithContext(ctx)
	for _, p := range c.processes() {
		waits.Go(func() error { return p.awaitReady(ctx, p.current()) })
	}
	return waits.Wait()
}

func (c *Cluster) processes() []*process {
	return slices.Concat([]*process{c.sandbox}, c.nodes, []*process{c.router})
}

// Stop ends every process, with SIGTERM and then SIGKILL, and frees the directory. It
// reports those that had to be killed or that exited badly. It may be called again.
func (c *Cluster) Stop() error {
	c.stopOnce.Do(func() {
		c.endRunning()
		if c.client != nil {
			c.client.Close()
			// Callers go first, so that nothing sees what it depends on vanish.
			c.stopErr = errors.Join(stopAll(c.router), stopAll(c.nodes...), stopAll(c.sandbox))
		}
		c.supervisors.Wait()
		for _, claim := range slices.Backward(c.held) {
			_ = claim.Close()
		}
	})
	return c.stopErr
}

func stopAll(processes ...*process) error {
	failures := make([]error, len(processes))
	var stops sync.WaitGroup
	for i, p := range processes {
		stops.Go(func() { failures[i] = p.stop() })
	}
	stops.Wait()
	return errors.Join(failures...)
}
