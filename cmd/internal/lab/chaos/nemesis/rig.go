// Package nemesis injects the faults of a chaos run. It starts a cell with a breakable link on every path, breaks
// it as a seed decides, waits for each fault to take effect, and heals it again.
package nemesis

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"tiffin/cell/faults"
	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// trailingEntries is so short that a node which is away for a second or two needs a snapshot.
const trailingEntries = 256

var (
	//go:embed city.toml
	cityFile []byte
	//go:embed city.geojson
	boundaryFile []byte
)

// Rig is a cell, its router, the sandbox and some consumers, with the means to break them.
type Rig struct {
	*cluster.Cluster
	Consumers
	release     Release // the oldest that a node runs
	nodes       []string
	dataDirs    map[string]string
	dir         string
	links       map[path]*link
	provider    *link
	providerURL string

	divergences  int // how often a node has been made to differ
	logBytesRead map[string]int64

	open        context.Context
	closeLinks  context.CancelFunc
	wiringError error
}

// path is the connections that one node makes to another.
type path struct{ from, to string }

// Start starts a cell whose nodes and router run on the release, and returns once it is ready. Nothing else may use
// dir.
func Start(ctx context.Context, dir string, release Release) (*Rig, error) {
	// A relative path in a node's file would start from that file.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &Rig{
		release:      release,
		dir:          dir,
		links:        map[path]*link{},
		dataDirs:     map[string]string{},
		logBytesRead: map[string]int64{},
	}
	city := filepath.Join(dir, "city.toml")
	err = errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(city, cityFile, 0o600),
		os.WriteFile(filepath.Join(dir, "city.geojson"), boundaryFile, 0o600),
	)
	if err != nil {
		return nil, err
	}
	r.open, r.closeLinks = context.WithCancel(context.Background())
	err = r.start(r.open)
	if err == nil {
		r.Cluster, err = cluster.Start(ctx, cluster.Options{
			Dir:       dir,
			CityFiles: []string{city},
			Tune:      r.wire,
			StartOn:   release.binary,
		})
	}
	if err != nil {
		r.closeLinks()
		return nil, errors.Join(r.wiringError, err)
	}
	return r, nil
}

// wire gives a node its own address for each peer, so that every path can be broken alone.
func (r *Rig) wire(node *configs.Node) {
	r.nodes = append(r.nodes, node.ID)
	r.dataDirs[node.ID] = node.DataDir
	for i, peer := range node.Members {
		if peer.ID != node.ID {
			r.links[path{node.ID, peer.ID}], node.Members[i].Raft = r.linkTo(peer.Raft, splitMessages)
		}
	}
	if r.provider == nil {
		var address string
		r.provider, address = r.linkTo(strings.TrimPrefix(node.Payments.URL, "http://"), splitAsRead(unclassified))
		r.providerURL = "http://" + address
	}
	node.Payments.URL = r.providerURL
	node.Kafka.Brokers = []string{r.kafka.address()}
	node.Raft.SnapshotInterval = configs.Duration(250 * time.Millisecond)
	node.Raft.SnapshotEntries = trailingEntries / 4
	node.Raft.TrailingEntries = trailingEntries
	node.Testing.FaultsFile = r.faultsFile(node.ID)
}

// linkTo opens a link, and returns it with its address. If that fails the address is empty, which keeps the node
// from starting.
func (r *Rig) linkTo(target string, split splitter) (*link, string) {
	l, err := newLink(r.open, target, split)
	if err != nil {
		r.wiringError = err
		return nil, ""
	}
	return l, l.address()
}

// Close stops every process, and reports one that did not stop cleanly, or that has forked since the last episode.
func (r *Rig) Close() error {
	defer r.closeLinks()
	err := r.Stop()
	return errors.Join(err, errors.Join(r.unexplainedForks()...))
}

func (r *Rig) faultsFile(node string) string { return filepath.Join(r.dir, node+".faults.json") }

func (r *Rig) writeSettings(node string, settings faults.Settings) error {
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return renameio.WriteFile(r.faultsFile(node), text, 0o600, renameio.WithTempDir(r.dir))
}

func (r *Rig) city() string { return r.Info().Nodes[0].City }

// operatorAt returns an operator who calls one node directly, without the router.
func (r *Rig) operatorAt(node string) *client.Caller {
	return r.Direct(node).As(order.Operator, "nemesis")
}

func (r *Rig) others(node string) []string {
	return slices.DeleteFunc(slices.Clone(r.nodes), func(id string) bool { return id == node })
}

func (r *Rig) healLinks() {
	for _, l := range []*link{r.provider, r.kafka, r.webhooks} {
		l.set(condition{})
	}
	r.healNetwork()
}

func (r *Rig) healNetwork() {
	for _, l := range r.links {
		l.set(condition{})
	}
}
