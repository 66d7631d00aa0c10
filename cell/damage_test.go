package cell

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"tiffin/cell/datadir"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// lowerLastCount clears one bit of the count in the last leaf of a bucket, in place, so that a running node sees it too.
func lowerLastCount(t *testing.T, path, bucket string) {
	t.Helper()
	const kindAt, countAt, branchKind, elementBytes = 8, 10, 1, 16
	data, err := os.ReadFile(path)
	must(t, err)

	// The node holds the lock of its own file.
	copied := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(copied, data, 0o600))
	db, err := bolt.Open(copied, 0o600, &bolt.Options{ReadOnly: true})
	must(t, err)
	var page int
	must(t, db.View(func(tx *bolt.Tx) error {
		page = int(tx.Bucket([]byte(bucket)).Root()) * os.Getpagesize()
		return nil
	}))
	must(t, db.Close())
	if page == 0 {
		t.Fatalf("%s is too small to have a page of its own", bucket)
	}

	for data[page+kindAt] == branchKind {
		lastElement := page + elementBytes*int(binary.LittleEndian.Uint16(data[page+countAt:]))
		page = int(binary.LittleEndian.Uint64(data[lastElement+8:])) * os.Getpagesize()
	}
	count := data[page+countAt]
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte{count & (count - 1)}, int64(page+countAt))
	must(t, errors.Join(err, file.Close()))
}

func keyedPlacement(number int) raftfsm.Request {
	request := placement(atHome)
	request.Key = fmt.Sprint("order-", number)
	return request
}

// cellWithEndedOrders returns a cell whose leader has 21 ended orders in its file, and nothing left to flush.
func cellWithEndedOrders(t *testing.T) (c *testCell, leader *member, ids []order.ID) {
	c = startCell(t, 3, withoutFlushes)
	c.openKitchen()
	for number := range 21 {
		id := c.submit(keyedPlacement(number)).PlacedID
		c.awaitOrder(c.leader(), id, awaitsKitchen)
		reject := &command.Act{ID: order.ChildID{Order: id, Seq: 1}, Action: order.Reject, Reason: "closed"}
		// It has no key, so that the last keys in the file are those of placements.
		c.onLeader(func(n *Node) error {
			_, err := n.Submit(t.Context(), raftfsm.Request{Actor: theKitchen, Command: reject, RequestID: id.String()})
			return err
		})
		c.awaitOrder(c.leader(), id, (*order.Order).Settled)
		ids = append(ids, id)
	}
	c.checkReplicas()
	leader = c.leader()
	must(t, leader.replica.Flush())
	return c, leader, ids
}

func (c *testCell) wantPlaced(count uint64) {
	c.t.Helper()
	for _, m := range c.running() {
		c.catchUp(m)
		m.View(func(s *state.View) {
			if placed := s.Counts().Placed; placed != count {
				c.t.Errorf("%s has %d orders, want %d", m.config.ID, placed, count)
			}
		})
	}
}

func TestARetryMakesNoSecondOrderWhenItsKeyIsHiddenByDamage(t *testing.T) {
	t.Parallel()
	c, damaged, ids := cellWithEndedOrders(t)
	lowerLastCount(t, damaged.file(datadir.StateFile), "keys")

	for number, id := range ids {
		outcome, err := damaged.Submit(t.Context(), keyedPlacement(number))
		if err != nil {
			wantRefusal(t, "the retry", err, refusal.Unavailable, refusal.OutcomeUnknown)
			break
		}
		if outcome.PlacedID != id {
			t.Fatalf("the retry of %v made %v", id, outcome.PlacedID)
		}
	}
	c.awaitFailure(damaged, "is damaged", "keys")

	c.start(damaged)
	for number, id := range ids {
		if again := c.submit(keyedPlacement(number)).PlacedID; again != id {
			t.Errorf("the retry of %v made %v", id, again)
		}
	}
	c.wantPlaced(uint64(len(ids)))
	c.checkReplicas()
}

// readOrder gives the fault with which a node refuses to answer.
func readOrder(n *Node, id order.ID) (o *order.Order, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(store.Fault)
		}
	}()
	return orderOn(n, id), nil
}

func TestAnEndedOrderThatIsHiddenByDamageIsNotMissing(t *testing.T) {
	t.Parallel()
	c, damaged, ids := cellWithEndedOrders(t)
	lowerLastCount(t, damaged.file(datadir.StateFile), "ended_orders")

	last := ids[len(ids)-1]
	if o, err := readOrder(damaged.Node, last); !errors.Is(err, store.ErrDamaged) {
		t.Fatalf("the read gave %v and %v", o, err)
	}
	c.awaitFailure(damaged, "is damaged", "ended_orders")
	if orderOn(c.leader().Node, last) == nil {
		t.Error("the new leader lacks the order")
	}

	c.start(damaged)
	c.checkReplicas()
	if orderOn(damaged.Node, last) == nil {
		t.Error("the repaired node lacks the order")
	}
}

func TestAStateThatWasDamagedWhileStoppedIsRebuilt(t *testing.T) {
	t.Parallel()
	c, damaged, ids := cellWithEndedOrders(t)
	c.stop(damaged)
	lowerLastCount(t, damaged.file(datadir.StateFile), "ended_orders")

	c.start(damaged)
	if !strings.Contains(c.logged.String(), "the state cannot be used") {
		t.Fatal("the start did not notice")
	}
	c.checkReplicas()
	if orderOn(damaged.Node, ids[len(ids)-1]) == nil {
		t.Error("the repaired node lacks the order")
	}
}
