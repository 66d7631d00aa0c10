package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// releases lists every release that a cell may be upgraded from. Add a line with each new one.
var releases = []struct {
	commit      string
	cellVersion int
}{
	{"56237a599cdf5184c02026dc915c08a1020b56e0", state.Version1},
}

func TestARollingUpgradeFromEachRelease(t *testing.T) {
	for _, release := range releases {
		t.Run(release.commit[:7], func(t *testing.T) {
			// This test is not parallel, so that the build slows no other test's cell.
			released := buildRelease(t, release.commit)
			u := startUpgrade(t, released)
			first, second, third := u.nodes[0], u.nodes[1], u.nodes[2]
			u.exercise("old", release.cellVersion)

			u.upgrade(first)
			u.exercise("one node new", release.cellVersion)
			u.refill(first) // from an old node, since both its peers are

			u.upgrade(second)
			u.exercise("two nodes new", release.cellVersion)
			u.refill(third) // which is old, from a new one
			u.checkVersion("after the last old node was refilled", release.cellVersion)

			u.upgrade(third)
			for _, node := range u.nodes {
				eventually(t, func() error {
					return unless(u.versionAt(node) == state.LatestVersion, "the cell's version has not risen")
				})
			}
			u.exercise("new, behind the old router", state.LatestVersion)
			if release.cellVersion < state.LatestVersion {
				u.checkRefusedBy(released, first)
			}
			u.checkNothingWasLost()
		})
	}
}

// buildRelease keeps the source and the binary in one place from run to run, since Go's build cache goes by paths.
func buildRelease(t *testing.T, commit string) (binary string) {
	t.Helper()
	if err := exec.Command("git", "cat-file", "-e", commit+"^{commit}").Run(); err != nil {
		t.Skipf("git does not have the released commit %s here (%v), as in a shallow clone or a source archive", commit, err)
	}
	cache, err := os.UserCacheDir()
	must(t, err)
	source := filepath.Join(cache, "tiffin", "releases", commit)
	if _, err := os.Stat(source); err != nil {
		unpackCommit(t, commit, source)
	}
	binary = filepath.Join(source, "bin", "tiffin")
	runIn(t, source, "go", "build", "-buildvcs=false", "-o", binary, "./cmd/tiffin")
	return binary
}

// unpackCommit fills a directory whole or not at all.
func unpackCommit(t *testing.T, commit, dir string) {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "source.tar")
	runIn(t, "../..", "git", "archive", "--output", archive, commit)
	must(t, os.MkdirAll(filepath.Dir(dir), 0o750))
	unpacked, err := os.MkdirTemp(filepath.Dir(dir), "unpacking-") //nolint:usetesting // it is renamed, so it must be on the same disk
	must(t, err)
	defer os.RemoveAll(unpacked)
	runIn(t, unpacked, "tar", "-xf", archive)
	// Another run may have been quicker.
	if err := os.Rename(unpacked, dir); !errors.Is(err, os.ErrExist) {
		must(t, err)
	}
}

func runIn(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, printed)
	}
}

// upgradeTrailingEntries lets a restarted node catch up from the log. A snapshot would cover up a state that differed.
const upgradeTrailingEntries = 128

// upgradingCell is a cell that began on an earlier release, with customers who order all the time.
type upgradingCell struct {
	*cluster.Cluster
	t     *testing.T
	dir   string
	nodes []string
	trade *trade
}

func startUpgrade(t *testing.T, released string) *upgradingCell {
	t.Helper()
	binary, err := exec.LookPath("tiffin")
	must(t, err)
	u := &upgradingCell{t: t, dir: t.TempDir()}
	failOnRaces(t, filepath.Join(u.dir, "logs", "*.log"))
	u.Cluster, err = cluster.Start(testContext(t), cluster.Options{
		Binary: binary, StartOn: released, Dir: u.dir, CityFiles: []string{cityFile},
		Tune: func(node *configs.Node) {
			node.Raft.ElectionTimeout = configs.Duration(500 * time.Millisecond)
			node.Raft.SnapshotInterval = configs.Duration(100 * time.Millisecond)
			node.Raft.SnapshotEntries = 32
			node.Raft.TrailingEntries = upgradeTrailingEntries
		},
	})
	must(t, err)
	t.Cleanup(func() { must(t, u.Stop()) })
	for _, node := range u.Info().Nodes {
		u.nodes = append(u.nodes, node.ID)
	}
	openShop(t, u.Client())
	u.trade = startTrade(testContext(t), u.Client())
	t.Cleanup(func() { _ = u.trade.end() })
	return u
}

func (u *upgradingCell) upgrade(node string) {
	u.t.Helper()
	must(u.t, u.Signal(node, syscall.SIGTERM))
	must(u.t, u.Upgrade(testContext(u.t), node))
}

// exercise sees orders go through on either side of a leader's death, and compares the replicas.
func (u *upgradingCell) exercise(stage string, wantVersion int) {
	u.t.Helper()
	ctx := testContext(u.t)
	u.trade.awaitMore(u.t)
	leader, err := u.Leader(ctx, "blr")
	must(u.t, err)
	must(u.t, u.Signal(leader, syscall.SIGKILL))
	u.trade.awaitMore(u.t)
	must(u.t, u.Restart(ctx, leader))

	u.compareHashes(stage)
	u.checkVersion(stage, wantVersion)
}

// compareHashes tries again only if a replica was not examined, as when it was sent a later state.
func (u *upgradingCell) compareHashes(stage string) {
	u.t.Helper()
	token := u.Client().As(order.Operator, "olu").Token()
	eventually(u.t, func() error {
		report := runVerify(u.t, "--url", u.Info().Router, "--city=blr", "--token", token)
		var hashes []string
		for _, replica := range report.Replicas {
			if replica.Report != nil {
				hashes = append(hashes, replica.Report.Hash)
			}
		}
		examinedAll := len(hashes) == len(u.nodes)
		if len(slices.Compact(hashes)) > 1 || examinedAll && !report.Sound {
			u.t.Fatalf("%s: %+v", stage, report.Problems)
		}
		return unless(examinedAll, fmt.Sprintf("%s: %+v", stage, report.Problems))
	})
}

func (u *upgradingCell) status(node string) (status api.NodeStatus) {
	u.t.Helper()
	eventually(u.t, func() (err error) {
		status, err = u.Status(node)
		return err
	})
	return status
}

// versionAt allows for the first release, which does not tell its version.
func (u *upgradingCell) versionAt(node string) int {
	return max(u.status(node).CellVersion, state.Version1)
}

func (u *upgradingCell) checkVersion(stage string, want int) {
	u.t.Helper()
	for _, node := range u.nodes {
		if got := u.versionAt(node); got != want {
			u.t.Fatalf("%s: %s has the cell version %d, and not %d", stage, node, got, want)
		}
	}
}

// refill has a node take a peer's state in both ways that it can: as Raft's snapshot, and by asking at its start.
func (u *upgradingCell) refill(node string) {
	u.t.Helper()
	dataDir := filepath.Join(u.dir, "data", node)
	for _, lost := range []string{dataDir, filepath.Join(dataDir, "state.db")} {
		// While a log still has its first entry, it is replayed instead.
		for _, each := range u.nodes {
			eventually(u.t, func() error {
				return unless(u.status(each).SnapshotIndex > 2*upgradeTrailingEntries, "the log is whole")
			})
		}
		must(u.t, u.Signal(node, syscall.SIGKILL))
		must(u.t, os.RemoveAll(lost))
		must(u.t, u.Restart(testContext(u.t), node))
		if u.status(node).Restores == 0 {
			u.t.Fatalf("%s lost %s, and is ready without a peer's state", node, lost)
		}
		u.compareHashes("after the loss of " + lost)
	}
}

// checkRefusedBy starts the released binary on a node's files, which it must refuse and leave usable.
func (u *upgradingCell) checkRefusedBy(released, node string) {
	u.t.Helper()
	must(u.t, u.Signal(node, syscall.SIGTERM))
	config := filepath.Join(u.dir, "configs", node+".toml")
	printed, err := exec.CommandContext(testContext(u.t), released, "cell", "--config", config).CombinedOutput()
	if err == nil || !strings.Contains(string(printed), fmt.Sprint("its format is ", state.LatestVersion)) {
		u.t.Fatalf("the released binary ended with %v, and said:\n%s", err, printed)
	}
	must(u.t, u.Restart(testContext(u.t), node))
	u.compareHashes("after the refusal")
}

func (u *upgradingCell) checkNothingWasLost() {
	u.t.Helper()
	must(u.t, u.trade.end())
	ids := slices.Sorted(slices.Values(u.trade.ids))
	for _, id := range ids {
		_, err := retry(u.t.Context(), func() (api.Order, error) { return u.Client().As(order.Customer, "asha").Order(id) })
		must(u.t, err)
	}
	checkChargedOnce(u.t, u.Cluster, ids)
}

// trade is a few customers, who each see one order through the kitchen and then place the next.
type trade struct {
	customers *errgroup.Group
	healthy   context.Context // ends when an order fails
	isOver    atomic.Bool

	mu  sync.Mutex
	ids []string
}

func startTrade(ctx context.Context, tiffin *client.Client) *trade {
	tr := new(trade)
	tr.customers, tr.healthy = errgroup.WithContext(ctx)
	endings := [][]order.Action{{order.Accept, order.MarkReady}, {order.Reject}}
	for customer, actions := range endings {
		tr.customers.Go(func() error {
			for n := 0; !tr.isOver.Load(); n++ {
				id, err := orderAndAct(ctx, tiffin, fmt.Sprintf("%d-%d", customer, n), actions)
				if err != nil {
					return err
				}
				tr.mu.Lock()
				tr.ids = append(tr.ids, id)
				tr.mu.Unlock()
			}
			return nil
		})
	}
	return tr
}

// orderAndAct places an order, waits until it is paid, and then acts as its kitchen.
func orderAndAct(ctx context.Context, tiffin *client.Client, key string, actions []order.Action) (id string, err error) {
	placed, err := orderDosa(ctx, tiffin, key)
	if err != nil {
		return "", fmt.Errorf("place the order %s: %w", key, err)
	}
	child := placed.Children[0]
	for child.State == order.Created.String() {
		time.Sleep(pollInterval)
		read, err := retry(ctx, func() (api.Order, error) { return tiffin.As(order.Customer, "asha").Order(placed.OrderID) })
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return "", fmt.Errorf("wait until the order %s is paid: %w", key, err)
		}
		child = read.Children[0]
	}
	kitchen := tiffin.As(order.Restaurant, shopID)
	for _, action := range actions {
		path := "/orders/" + child.ChildID + "/" + action.String()
		_, err := retry(ctx, func() (any, error) { return nil, kitchen.Do(http.MethodPost, path, key+"-"+action.String(), nil, nil) })
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	return placed.OrderID, nil
}

func (tr *trade) count() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.ids)
}

func (tr *trade) awaitMore(t *testing.T) {
	t.Helper()
	const someOrders = 10
	want := tr.count() + someOrders
	eventually(t, func() error {
		must(t, context.Cause(tr.healthy))
		return unless(tr.count() >= want, "orders are not going through")
	})
}

// end lets each customer finish the order in hand.
func (tr *trade) end() error {
	tr.isOver.Store(true)
	return tr.customers.Wait()
}
