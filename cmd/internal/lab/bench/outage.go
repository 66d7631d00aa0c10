package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cell/repair"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	outageLength  = 15 * time.Second
	outageTimeout = 30 * time.Minute
)

// compareRestarts kills every node of a cell that has many live orders, twice. The first time it restarts them at
// once, and the second time after an outage.
func compareRestarts(ctx context.Context, r *rig) (*Result, error) {
	if r.Attach != "" {
		return nil, errors.New("it starts a cell of its own, so it cannot attach")
	}
	ctx, cancel := context.WithTimeout(ctx, outageTimeout)
	defer cancel()
	newest, err := r.startWithLiveOrders(ctx)
	if err != nil {
		return nil, err
	}
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	w := &writer{connection: connection{rig: r}, token: r.customers(1)[0], checkouts: t.checkouts(2, freeCoupon)}
	defer w.close()
	// The time taken to make the state and load it counts as an outage too.
	if err := w.awaitCatchUp(ctx, newest.String()); err != nil {
		return nil, err
	}
	plain, err := w.measureRestart(ctx, 0)
	if err != nil {
		return nil, err
	}
	outage, err := w.measureRestart(ctx, outageLength)
	if err != nil {
		return nil, err
	}
	if len(outage.waits) == 0 {
		return nil, errors.New("the outage extended no deadline")
	}
	return describeRestarts(plain, outage), nil
}

func (r *rig) startWithLiveOrders(ctx context.Context) (newest order.ID, err error) {
	dir, err := os.MkdirTemp("", "tiffin-outage-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	state := filepath.Join(dir, "state.db")
	newest, err = fillWithLiveOrders(ctx, r, state)
	if err != nil {
		return 0, fmt.Errorf("making %d live orders: %w", r.LiveOrders, err)
	}
	runtime.GC()         // pools and finalizers let go only at a second collection
	debug.FreeOSMemory() // for the nodes
	fmt.Fprintf(r.Progress, "outage: made %d live orders\n", r.LiveOrders)
	var foundErr error
	err = r.start(ctx, func(node *configs.Node) {
		withoutBackup(node) // A seeded cell would spend the run on its first full state.
		node.Limits.LiveOrders = max(node.Limits.LiveOrders, 2*r.LiveOrders)
		foundErr = errors.Join(foundErr, repair.Seed(*node, state))
	})
	debug.FreeOSMemory()
	return newest, cmp.Or(foundErr, err)
}

// fillWithLiveOrders makes a state file of orders that are paid, and that their kitchens have a day to accept.
func fillWithLiveOrders(ctx context.Context, r *rig, path string) (newest order.ID, err error) {
	const (
		ordersPerStep = 1000
		stepsPerFlush = 20
	)
	previousGCPercent := debug.SetGCPercent(200)
	defer debug.SetGCPercent(previousGCPercent)
	steps := r.LiveOrders/ordersPerStep + 3
	secondsAgo := int64(steps*stepSeconds) + int64(outageLength.Seconds())
	b := newHistoryBuilderAt(r, path, logtime.Of(time.Now()).Plus(-secondsAgo))
	b.leavesUnanswered = true
	longWindow := &command.PatchRules{Patch: []byte(`{"acceptWindowSeconds":86400}`)}
	b.planned[0] = append(b.planned[0], plannedRequest{Request: raftfsm.Request{Command: longWindow}})
	b.fsm, err = raftfsm.Open(raftfsm.Options{Path: path, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, b.fsm.Flush(), b.fsm.Close()) }()
	for err == nil && b.step < steps {
		for range min(ordersPerStep, r.LiveOrders-b.placed) {
			b.place()
		}
		err = errors.Join(ctx.Err(), b.advance())
		if err == nil && b.step%stepsPerFlush == 0 {
			err = b.fsm.Flush()
		}
	}
	return b.newest, err
}

// restart is what one client saw of a cell's return.
type restart struct {
	firstWrite time.Duration   // from starting the nodes
	catchUp    time.Duration   // from then until the last order had caught up, if there was an outage
	waits      []time.Duration // for each write meanwhile
}

func (w *writer) measureRestart(ctx context.Context, down time.Duration) (seen restart, err error) {
	// Orders catch up in the order of their deadlines, so this one is the last.
	placed, err := placeFree(&w.connection, w.token, w.checkouts[0])
	if err != nil {
		return seen, err
	}
	newest := strings.Clone(field(placed, "orderId"))
	acceptBy := strings.Clone(field(placed, "acceptBy"))
	cluster := w.rig.cluster
	nodes := cluster.Info().Nodes
	for _, node := range nodes {
		if err := cluster.Signal(node.ID, syscall.SIGKILL); err != nil {
			return seen, err
		}
	}
	time.Sleep(down)
	began := time.Now()
	var starts errgroup.Group
	for _, node := range nodes {
		starts.Go(func() error { return cluster.Restart(ctx, node.ID) })
	}
	for w.write() != nil && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	seen.firstWrite = time.Since(began)
	w.written = w.written[len(w.written)-1:]
	// A large cell takes so long to load that even a plain restart is an outage.
	extended, err := w.wasExtended(newest, acceptBy)
	if extended {
		err = w.awaitCatchUp(ctx, newest)
	}
	seen.catchUp = time.Since(began) - seen.firstWrite
	for i, end := range w.written[1:] {
		seen.waits = append(seen.waits, end.Sub(w.written[i]))
	}
	fmt.Fprintf(w.rig.Progress, "outage: after %s down, the first write took %.1f s\n", down, seen.firstWrite.Seconds())
	return seen, errors.Join(err, starts.Wait())
}

// wasExtended tells whether an order has a later deadline than its placement gave it. A read shows that at once,
// even before the order has caught up.
func (w *writer) wasExtended(orderID, firstAcceptBy string) (bool, error) {
	body, err := w.call(request{method: http.MethodGet, path: "/orders/" + orderID, token: w.token}, http.StatusOK)
	return err == nil && field(body, "acceptBy") != firstAcceptBy, err
}

// awaitCatchUp writes until an order's history shows that its deadline was extended. A write that fails only adds
// to the wait for the next.
func (w *writer) awaitCatchUp(ctx context.Context, orderID string) error {
	const writesPerCheck = 20
	history := request{
		method: http.MethodGet,
		path:   "/orders/" + orderID + "/history",
		token:  w.rig.token(order.Operator, "bench"),
	}
	for ctx.Err() == nil {
		for range writesPerCheck {
			if w.write() != nil {
				w.written = w.written[:len(w.written)-1]
			}
		}
		body, err := w.call(history, http.StatusOK)
		if err == nil && bytes.Contains(body, []byte(order.EventDeadlineExtended.String())) {
			return nil
		}
	}
	return ctx.Err()
}

func describeRestarts(plain, outage restart) *Result {
	slices.Sort(outage.waits)
	count := len(outage.waits)
	result := &Result{Correct: count, Slowest: outage.waits[count-1].Seconds() * 1000}
	result.PerSecond = float64(count) / outage.catchUp.Seconds()
	result.P50 = outage.waits[count/2].Seconds() * 1000
	result.P99 = outage.waits[count*99/100].Seconds() * 1000
	result.add("first write after a plain restart, s", plain.firstWrite.Seconds())
	result.add("first write after an outage, s", outage.firstWrite.Seconds())
	result.add("the outage is worked off after, s more", outage.catchUp.Seconds())
	result.add("longest wait for a write meanwhile, ms", result.Slowest)
	return result
}
