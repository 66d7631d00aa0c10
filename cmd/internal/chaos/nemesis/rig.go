// Package nemesis starts a cell with a breakable link on every path, breaks it as a seed
// says, sees each fault take effect, and mends it again.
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
	"tiffin/cmd/internal/cluster"
	"tiffin/configs"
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
	nodes       []string
	dataDirs    map[string]string
	dir         string
	links       map[path]*link
	provider    *link
	providerURL string

	open        context.Context
	shut        context.CancelFunc
	wiringError error
}

// path is the connections that one node makes to another.
type path struct{ from, to string }

// Start returns once the cell is ready. dir is its alone.
func Start(ctx context.Context, dir string) (*Rig, error) {
	// A relative path in a node's file would start from that file.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &Rig{dir: dir, links: map[path]*link{}, dataDirs: map[string]string{}}
	city := filepath.Join(dir, "city.toml")
	err = errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(city, cityFile, 0o600), os.WriteFile(filepath.Join(dir, "city.geojson"), boundaryFile, 0o600))
	if err != nil {
		return nil, err
	}
	r.open, r.shut = context.WithCancel(context.Background())
	if err = r.start(r.open); err == nil {
		r.Cluster, err = cluster.Start(ctx, cluster.Options{Dir: dir, CityFiles: []string{city}, Tune: r.wire})
	}
	if err != nil {
		r.shut()
		return nil, errors.Join(r.wiringError, err)
	}
	return r, nil
}

// wire gives a node its own address for each peer, so that every path can be broken alone.
func (r *Rig) wire(node *configs.Node) {
	r.nodes, r.dataDirs[node.ID] = append(r.nodes, node.ID), node.DataDir
	for i, peer := range node.Members {
		if peer.ID != node.ID {
			r.links[path{node.ID, peer.ID}], node.Members[i].Raft = r.linkTo(peer.Raft)
		}
	}
	if r.provider == nil {
		var address string
		r.provider, address = r.linkTo(strings.TrimPrefix(node.Payments.URL, "http://"))
		r.providerURL = "http://" + address
	}
	node.Payments.URL, node.Kafka.Brokers = r.providerURL, []string{r.kafka.address()}
	node.Raft.SnapshotInterval, node.Raft.SnapshotEntries, node.Raft.TrailingEntries = configs.Duration(250*time.Millisecond), trailingEntries/4, trailingEntries
	node.Testing.FaultsFile = r.faultsFile(node.ID)
}

// linkTo has no address if it fails, which keeps the node from starting.
func (r *Rig) linkTo(target string) (*link, string) {
	l, err := newLink(r.open, target)
	if err != nil {
		r.wiringError = err
		return nil, ""
	}
	return l, l.address()
}

// Close stops every process, and reports one that did not stop cleanly.
func (r *Rig) Close() error {
	defer r.shut()
	return r.Stop()
}

func (r *Rig) faultsFile(node string) string { return filepath.Join(r.dir, node+".faults.json") }

func (r *Rig) tell(node string, settings faults.Settings) error {
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return renameio.WriteFile(r.faultsFile(node), text, 0o600, renameio.WithTempDir(r.dir))
}

func (r *Rig) others(node string) []string {
	return slices.DeleteFunc(slices.Clone(r.nodes), func(id string) bool { return id == node })
}

func (r *Rig) mendLinks() {
	for _, l := range []*link{r.provider, r.kafka, r.webhooks} {
		l.change(func(c *condition) { *c = condition{} })
	}
	r.mendNetwork()
}

func (r *Rig) mendNetwork() {
	for _, l := range r.links {
		l.change(func(c *condition) { *c = condition{} })
	}
}
