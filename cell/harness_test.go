package cell

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	"go.uber.org/goleak"

	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// testTimeout is reached only by a test that fails.
const testTimeout = 30 * time.Second

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("tiffin/cell/internal/powercut.(*Disk).answer"),
	)
}

// testCell is a cell on loopback TCP and real files. An election may come at any moment,
// so its helpers look for the leader anew on every attempt.
type testCell struct {
	t        *testing.T
	members  []*member
	provider *provider
	logged   lockedBuffer
	lastKey  int
	couriers []string // every one that addCouriers had acknowledged
}

type member struct {
	*Node  // nil while it is down
	config configs.Node
	port   *port
}

// raftServer is how another node's transport addresses the member.
func (m *member) raftServer() (raft.ServerID, raft.ServerAddress) {
	self := m.config.Self()
	return raft.ServerID(self.ID), raft.ServerAddress(self.Raft)
}

type setting func(*configs.Node)

// withoutFlushes leaves the log as the only durable copy, until a snapshot or Close.
func withoutFlushes(config *configs.Node) { config.Raft.FlushInterval = configs.Duration(time.Hour) }

// withoutElections lets leadership move only when somebody moves it.
func withoutElections(config *configs.Node) {
	config.Raft.ElectionTimeout = configs.Duration(time.Hour)
}

func withEagerSnapshots(config *configs.Node) {
	config.Raft.SnapshotInterval = configs.Duration(20 * time.Millisecond)
	config.Raft.SnapshotEntries = 4
	config.Raft.TrailingEntries = 2
}

func newCell(t *testing.T, size int, settings ...setting) *testCell {
	t.Helper()
	c := &testCell{t: t, provider: &provider{}}
	var listed []configs.Member
	for i := range size {
		m := &member{port: bindPort(t)}
		c.members = append(c.members, m)
		listed = append(listed, configs.Member{ID: fmt.Sprintf("n%d", i+1), Raft: m.port.address()})
	}
	for i, m := range c.members {
		m.config = configs.DefaultNode()
		m.config.ID = listed[i].ID
		m.config.Members = listed
		m.config.City = testCity
		m.config.DataDir = t.TempDir()
		m.config.RaftListen = "127.0.0.1:0"
		m.config.Payments = configs.Payments{URL: "http://provider.invalid", SecretKey: "sk_test_cell"}
		for _, apply := range settings {
			apply(&m.config)
		}
	}
	t.Cleanup(func() {
		c.crash(c.running()...)
		if t.Failed() {
			t.Log("the nodes logged:\n" + c.logged.String())
		}
	})
	return c
}

func startCell(t *testing.T, size int, settings ...setting) *testCell {
	t.Helper()
	c := newCell(t, size, settings...)
	c.start(c.members...)
	return c
}

// startSteadyCell starts three nodes, of which the first leads until it is told otherwise.
func startSteadyCell(t *testing.T) *testCell {
	t.Helper()
	c := startCell(t, 3, withoutElections)
	for _, m := range c.members {
		eventually(t, m.config.ID+" has joined", func() bool { return !m.raft.Newcomer.IsAsking() })
	}
	id, address := c.members[0].raftServer()
	campaignNow := &raft.TimeoutNowRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}}
	must(t, c.members[1].raft.Network.TimeoutNow(id, address, campaignNow, &raft.TimeoutNowResponse{}))
	for _, m := range c.members {
		c.catchUp(m)
	}
	return c
}

func (c *testCell) options(config configs.Node) Options {
	log := slog.New(slog.NewTextHandler(&c.logged, nil)).With("node", config.ID)
	return Options{Config: config, Provider: c.provider, Log: log}
}

func (c *testCell) start(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		node, err := Start(c.options(m.config))
		must(c.t, err)
		m.Node = node
		m.port.forwardTo(node.raft.Port.ListenAddr().String())
	}
}

func (c *testCell) stop(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		m.port.forwardTo("")
		err := m.Close()
		m.Node = nil
		must(c.t, err)
	}
}

// crash stops nodes without a handover or a last flush.
func (c *testCell) crash(members ...*member) {
	c.t.Helper()
	crashed := errors.New("crashed")
	for _, m := range members {
		m.port.forwardTo("")
		m.lifetime.fail(crashed)
		eventually(c.t, "it has stopped leading", func() bool { return !m.Leads() })
		if err := m.Close(); !errors.Is(err, crashed) {
			c.t.Errorf("Close after a failure = %v, want the failure", err)
		}
		m.Node = nil
	}
}

func (c *testCell) running() []*member {
	return slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.Node == nil })
}

func (c *testCell) others(than *member) []*member {
	return slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m == than })
}

func (c *testCell) otherRunning(than *member) *member {
	return slices.DeleteFunc(c.running(), func(m *member) bool { return m == than })[0]
}

// awaitComparedStates waits out what a cell does by itself after a start.
func (c *testCell) awaitComparedStates() {
	c.t.Helper()
	for _, m := range c.running() {
		eventually(c.t, m.config.ID+" has compared its state", func() bool {
			return m.replica.IsCompared() && m.replica.CellVersion() == state.LatestVersion
		})
	}
}

func (c *testCell) leader() (leader *member) {
	c.t.Helper()
	eventually(c.t, "a node leads", func() bool {
		for _, leader = range c.running() {
			if leader.Leads() {
				return true
			}
		}
		return false
	})
	return leader
}

func (c *testCell) makeLeader(next *member) {
	c.t.Helper()
	self := next.config.Self()
	eventually(c.t, self.ID+" leads", func() bool {
		leader := c.leader()
		if leader != next {
			_ = leader.TransferLeader(c.t.Context(), self.ID)
		}
		return leader == next
	})
}

// onLeader repeats a call that an election cut short. Any other error fails the test.
func (c *testCell) onLeader(call func(*Node) error) {
	c.t.Helper()
	var err error
	eventually(c.t, "a leader answers", func() bool {
		err = call(c.leader().Node)
		return codeOf(err) != refusal.Unavailable && codeOf(err) != refusal.OutcomeUnknown
	})
	must(c.t, err)
}

func (c *testCell) submit(request raftfsm.Request) (outcome command.Outcome) {
	c.t.Helper()
	if request.Key == "" {
		c.lastKey++
		request.Key = fmt.Sprint("key-", c.lastKey)
	}
	c.onLeader(func(n *Node) (err error) {
		outcome, err = n.Submit(c.t.Context(), request)
		return err
	})
	return outcome
}

func (c *testCell) catchUp(m *member) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), testTimeout)
	defer cancel()
	must(c.t, m.WaitReady(ctx))
}

// addCouriers makes one log entry for each courier.
func (c *testCell) addCouriers(count int) {
	c.t.Helper()
	for range count {
		id := fmt.Sprint("pune.courier-", len(c.couriers))
		c.submit(putCourier(id))
		c.couriers = append(c.couriers, id)
	}
}

// checkReplicas fails unless the running nodes have every acknowledged courier, and the same state.
func (c *testCell) checkReplicas() {
	c.t.Helper()
	for _, m := range c.running() {
		c.catchUp(m)
		for _, id := range c.couriers {
			if !hasCourier(m.Node, id) {
				c.t.Fatalf("%s has lost %s", m.config.ID, id)
			}
		}
	}
	var hashes map[[sha256.Size]byte]bool
	eventually(c.t, "all nodes are at one index", func() bool {
		indexes := map[uint64]bool{}
		hashes = map[[sha256.Size]byte]bool{}
		for _, m := range c.running() {
			m.View(func(s *state.View) {
				indexes[s.Applied()] = true
				hashes[s.Hash()] = true
			})
		}
		return len(indexes) == 1
	})
	if len(hashes) != 1 {
		c.t.Fatalf("the nodes hold %d different states at one index", len(hashes))
	}
}

// awaitLogged waits until any node has logged a phrase.
func (c *testCell) awaitLogged(phrase string) {
	c.t.Helper()
	eventually(c.t, "the log says "+phrase, func() bool { return strings.Contains(c.logged.String(), phrase) })
}

// withoutMemberChanges runs work while the leader can neither promote a member nor raise the version.
func (m *member) withoutMemberChanges(t *testing.T, work func()) {
	t.Helper()
	must(t, m.leadership.Load().members.Exclusively(t.Context(), func([]membership.Health) error {
		work()
		return nil
	}))
}

// eventually polls, for conditions that give no signal.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	// Clean-ups wait too, after the test's own context has ended.
	ctx, cancel := context.WithTimeout(context.Background(), testTimeout)
	defer cancel()
	for !holds() {
		if !wait.Sleep(ctx, 5*time.Millisecond) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(testTimeout):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func codeOf(err error) refusal.Code {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused.Code
	}
	return ""
}

func wantRefusal(t *testing.T, what string, err error, codes ...refusal.Code) {
	t.Helper()
	if !slices.Contains(codes, codeOf(err)) {
		t.Errorf("%s = %v, want one of %v", what, err, codes)
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
