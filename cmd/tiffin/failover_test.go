package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func startCell(t *testing.T, tune ...func(*configs.Node)) *cluster.Cluster {
	t.Helper()
	binary, err := exec.LookPath("tiffin")
	must(t, err)
	dir := t.TempDir()
	failOnRaces(t, filepath.Join(dir, "logs", "*.log"))
	cell, err := cluster.Start(testContext(t), cluster.Options{
		Binary: binary, Dir: dir, CityFiles: []string{cityFile},
		Tune: func(node *configs.Node) {
			node.Raft.ElectionTimeout = configs.Duration(500 * time.Millisecond)
			// So short a log that a node which has been away is likely to need a snapshot.
			node.Raft.SnapshotInterval = configs.Duration(100 * time.Millisecond)
			node.Raft.SnapshotEntries = 16
			node.Raft.TrailingEntries = 8
			for _, adjust := range tune {
				adjust(node)
			}
		},
		// A stream must outlast an election, however slow the machine.
		TuneRouter: func(router *configs.Router) { router.RetryFor = configs.Duration(time.Minute) },
	})
	must(t, err)
	t.Cleanup(func() { must(t, cell.Stop()) })
	openShop(t, cell.Client())
	return cell
}

func nodeClient(t *testing.T, info cluster.Info, id string) *client.Client {
	i := slices.IndexFunc(info.Nodes, func(node cluster.NodeInfo) bool { return node.ID == id })
	direct := client.New(info.Nodes[i].URL, info.JWTSecret)
	t.Cleanup(direct.Close)
	return direct
}

// rush is a few customers who order without a pause.
type rush struct {
	customers *errgroup.Group
	healthy   context.Context // ends when an order fails
	over      chan struct{}

	mu     sync.Mutex
	placed map[string]string // order ids by key
}

func startRush(ctx context.Context, tiffin *client.Client) *rush {
	r := &rush{over: make(chan struct{}), placed: map[string]string{}}
	r.customers, r.healthy = errgroup.WithContext(ctx)
	for customer := range 4 {
		r.customers.Go(func() error {
			for n := 0; ; n++ {
				key := fmt.Sprintf("%d-%d", customer, n)
				placed, err := orderDosa(ctx, tiffin, key)
				if err != nil {
					return fmt.Errorf("order %s: %w", key, err)
				}
				r.mu.Lock()
				r.placed[key] = placed.OrderID
				r.mu.Unlock()
				select {
				case <-r.over:
					return nil
				default:
				}
			}
		})
	}
	return r
}

func (r *rush) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.placed)
}

func (r *rush) awaitMore(t *testing.T, orders int) {
	t.Helper()
	want := r.count() + orders
	eventually(t, func() error {
		must(t, context.Cause(r.healthy))
		return unless(r.count() >= want, "orders are not being placed")
	})
}

func TestKillingTheLeaderLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	ctx, cell := testContext(t), startCell(t)
	// A stream that is opened before the first order must report every order.
	tablet, err := cell.Client().As(order.Restaurant, shopID).Stream(ctx, "/restaurants/"+shopID+"/events", 0)
	must(t, err)
	defer tablet.Close()

	orders := startRush(ctx, cell.Client())
	endRush := sync.OnceValue(func() error {
		close(orders.over)
		return orders.customers.Wait()
	})
	defer func() { must(t, endRush()) }()
	orders.awaitMore(t, 20)
	killed, err := cell.Leader(ctx, "blr")
	must(t, err)
	must(t, cell.Signal(killed, syscall.SIGKILL))
	orders.awaitMore(t, 40)
	must(t, endRush())
	ids := slices.Sorted(maps.Values(orders.placed))

	if told := paidOrders(t, tablet, len(ids)); !slices.Equal(told, ids) {
		t.Errorf("the tablet heard of\n%v\nbut these were placed:\n%v", told, ids)
	}

	must(t, cell.Restart(ctx, killed))
	revived := nodeClient(t, cell.Info(), killed)
	// A stale read shows the node's own copy.
	var live api.RestaurantOrders
	must(t, revived.As(order.Restaurant, shopID).Do(http.MethodGet, "/restaurants/"+shopID+"/orders?stale=true", "", nil, &live))
	if len(live.Orders) != len(ids) {
		t.Errorf("%s is ready with %d orders of %d", killed, len(live.Orders), len(ids))
	}
	for key, id := range orders.placed {
		if again, err := orderDosa(ctx, revived, key); err != nil || again.OrderID != id {
			t.Errorf("the key %s made order %s, and now gives %s, %v", key, id, again.OrderID, err)
		}
	}
	checkChargedOnce(t, cell, ids)
}

// paidOrders reads a tablet's stream, which must not end, and have no gap or repeat.
func paidOrders(t *testing.T, tablet *client.Stream, count int) (ids []string) {
	t.Helper()
	for seq := uint64(0); len(ids) < count; {
		event, err := tablet.Next()
		must(t, err)
		seq++
		if event.Seq != seq {
			t.Fatalf("after seq %d came %+v", seq-1, event)
		}
		if event.Event == "PAID" {
			ids = append(ids, event.OrderID)
		}
	}
	slices.Sort(ids)
	return ids
}

func checkChargedOnce(t *testing.T, cell *cluster.Cluster, ids []string) {
	t.Helper()
	books, err := cell.Books("")
	must(t, err)
	var charged []string
	for _, payment := range books.Payments {
		charged = append(charged, payment.OrderID)
		if payment.Authorised != dosaPrice {
			t.Errorf("got %+v", payment)
		}
	}
	slices.Sort(charged)
	if !slices.Equal(charged, ids) {
		t.Errorf("the sandbox charged for\n%v\nbut these were placed:\n%v", charged, ids)
	}
}

func TestAFollowerTakesWritesAndReadsTheLatest(t *testing.T) {
	t.Parallel()
	ctx, cell := testContext(t), startCell(t)
	var ids []string
	for _, writer := range cell.Info().Nodes {
		placed, err := orderDosa(ctx, nodeClient(t, cell.Info(), writer.ID), writer.ID)
		must(t, err)
		ids = append(ids, placed.OrderID)
		for _, reader := range cell.Info().Nodes {
			asha := nodeClient(t, cell.Info(), reader.ID).As(order.Customer, "asha")
			read, err := retry(ctx, func() (api.Order, error) { return asha.Order(placed.OrderID) })
			if err != nil || read.Total != dosaPrice {
				t.Errorf("written at %s and read at %s: %+v, %v", writer.ID, reader.ID, read, err)
			}
		}
	}
	eventually(t, func() error {
		live, err := cell.Client().As(order.Restaurant, shopID).RestaurantOrders(shopID)
		return unless(len(live) == len(ids), fmt.Sprintf("the kitchen has %d orders (%v)", len(live), err))
	})
	checkChargedOnce(t, cell, ids)
}

func TestWithoutAQuorumOnlyStaleReadsAreServed(t *testing.T) {
	t.Parallel()
	ctx, cell := testContext(t), startCell(t)
	nodes := cell.Info().Nodes
	survivor := nodeClient(t, cell.Info(), nodes[0].ID)
	asha := survivor.As(order.Customer, "asha")
	placed, err := orderDosa(ctx, survivor, "lunch")
	must(t, err)
	_, err = retry(ctx, func() (api.Order, error) { return asha.Order(placed.OrderID) })
	must(t, err)
	ravi := survivor.As(order.Courier, "blr.ravi")
	_, err = retry(ctx, func() (api.Courier, error) {
		if err := survivor.As(order.Operator, "olu").PutCourier("blr.ravi", "Ravi"); err != nil {
			return api.Courier{}, err
		}
		return api.Courier{}, asha.Do(http.MethodGet, "/readyz", "", nil, nil)
	})
	must(t, err)
	for _, node := range nodes[1:] {
		must(t, cell.Signal(node.ID, syscall.SIGKILL))
	}
	eventually(t, func() error {
		status, err := cell.Status(nodes[0].ID)
		return unless(err == nil && status.Leader == "", "the survivor still believes in a leader")
	})
	must(t, ravi.Do(http.MethodGet, "/couriers/blr.ravi?stale=true", "", nil, nil))

	for _, request := range []struct {
		method, path string
		want         refusal.Code
	}{
		{http.MethodGet, "/orders/" + placed.OrderID + "?stale=true", ""},
		{http.MethodGet, "/restaurants?lat=12.97&lng=77.59", ""},
		{http.MethodGet, "/restaurants/" + shopID + "/menus/1", ""},
		{http.MethodGet, "/livez", ""},
		{http.MethodGet, "/readyz", refusal.Unavailable},
		{http.MethodGet, "/orders/" + placed.OrderID, refusal.Unavailable},
		{http.MethodPost, "/orders/" + placed.OrderID + "/cancel", refusal.Unavailable},
	} {
		err := asha.Do(request.method, request.path, "", nil, nil)
		if client.CodeOf(err) != request.want || request.want == "" && err != nil {
			t.Errorf("%s %s: got %v, want %q", request.method, request.path, err, request.want)
		}
	}
}
