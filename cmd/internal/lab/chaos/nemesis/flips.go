package nemesis

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Bits are flipped in one node's file until that node stops for it, and the file is replaced before
// the episode ends. So no damage outlives its episode, and two nodes are never damaged together.

const (
	logFile = "raft.db"
	// damagedMessage is part of the exit message of a node that has found either of its files damaged.
	damagedMessage = "is damaged"

	flipInterval = 80 * time.Millisecond
	// flipsPerAudit is enough flips to outlast the interval between two writes of a node's state file.
	flipsPerAudit = 10
)

// bitPicker picks a bit of a file. It returns false if the file has no page for it yet.
type bitPicker func(*boltFile) (p page, bit int, found bool)

func (e *episode) flipStateBits() (string, error) {
	return e.flipUntilItStops(stateFile, func(file *boltFile) (page, int, bool) {
		tables := file.tables()
		// The page that lists the tables holds the small ones too.
		roots := []uint64{file.root}
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			roots = append(roots, tables[name])
		}
		return e.anyBitUnder(file, roots[e.IntN(len(roots))])
	})
}

// flipLogBits spares the term and the vote, since the guarantees do not cover damage to those.
func (e *episode) flipLogBits() (string, error) {
	return e.flipUntilItStops(logFile, func(file *boltFile) (page, int, bool) {
		return e.anyBitUnder(file, file.tables()["logs"])
	})
}

// flipOrderCounts hides some recently ended orders by lowering their page's count. The rest of the page stays valid.
func (e *episode) flipOrderCounts() (string, error) {
	return e.flipUntilItStops(stateFile, func(file *boltFile) (page, int, bool) {
		const lastFew = 3
		oneOfLast := func(children int) int { return children - 1 - e.IntN(min(children, lastFew)) }
		pages := file.descend(file.tables()["ended_orders"], oneOfLast)
		if len(pages) == 0 {
			return page{}, 0, false
		}
		leaf := pages[len(pages)-1]
		return leaf, leaf.anyCountBit(e.Rand), true
	})
}

// anyBitUnder picks a bit of a table. Half the time it picks on the path to the last leaf, where most writes go.
func (e *episode) anyBitUnder(file *boltFile, root uint64) (page, int, bool) {
	choose := e.IntN
	if e.IntN(2) == 0 {
		choose = func(children int) int { return children - 1 }
	}
	pages := file.descend(root, choose)
	if len(pages) == 0 {
		return page{}, 0, false
	}
	p := pages[e.IntN(len(pages))]
	return p, p.anyBit(e.Rand), true
}

func (e *episode) flipUntilItStops(name string, pick bitPicker) (string, error) {
	node := e.anyNode()
	file := filepath.Join(e.dataDirs[node], name)
	e.expectedExits[node] = []string{damagedMessage}
	flips, err := e.keepFlipping(node, file, pick)
	target := fmt.Sprintf("%s, which stopped after flip %d", node, flips)
	return target, errors.Join(err, e.replaceDamaged(node, file))
}

func (e *episode) keepFlipping(node, file string, pick bitPicker) (flips int, err error) {
	deadline := time.Now().Add(faultTimeout)
	for e.Death(node) == "" {
		if time.Now().After(deadline) {
			return flips, fmt.Errorf("in %s, no sign that %s has noticed any of %d flips", faultTimeout, node, flips)
		}
		hit, err := e.flipOne(node, file, pick)
		if err != nil && e.Death(node) == "" {
			return flips, err
		}
		if hit {
			flips++
		}
		if hit && filepath.Base(file) == stateFile {
			e.checkOrdersAreFound(node)
		}
		time.Sleep(flipInterval)
		if hit && flips%flipsPerAudit == 0 {
			e.runAudit(node)
		}
	}
	if flips == 0 {
		return 0, fmt.Errorf("%s died before any flip", node)
	}
	return flips, nil
}

// flipOne stops the node for an instant, so that the page is still in use when its bit is flipped.
func (e *episode) flipOne(node, path string, pick bitPicker) (hit bool, err error) {
	if err := e.Signal(node, syscall.SIGSTOP); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, e.Signal(node, syscall.SIGCONT)) }()
	file, err := openBoltFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil // the node has set it aside, and is about to stop
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	p, bit, found := pick(file)
	if !found {
		return false, nil
	}
	return true, file.flip(p, bit)
}

// checkOrdersAreFound asks a damaged node for the latest orders. It may fail to answer, but must not deny one.
func (e *episode) checkOrdersAreFound(node string) {
	support := e.Direct(node).As(order.Support, "nemesis")
	for _, id := range e.latestOrders() {
		// A stale read is quick, but a miss may mean only that the node lags. A linearizable read then decides.
		err := support.Do(http.MethodGet, "/orders/"+id+"?stale=true", "", nil, nil)
		if client.CodeOf(err) == refusal.NotFound {
			_, err = support.Order(id)
		}
		if client.CodeOf(err) == refusal.NotFound {
			e.recordMishap("%s, with a bit flipped, says that the acknowledged order %s does not exist", node, id)
		}
		if err != nil {
			return
		}
	}
}

func (e *episode) latestOrders() (ids []string) {
	const most = 60
	e.history.With(func(log *history.Log) {
		for _, call := range slices.Backward(log.Calls) {
			if call.Kind == history.Place && call.Outcome == history.Done {
				ids = append(ids, call.Subject)
			}
			if len(ids) == most {
				return
			}
		}
	})
	return ids
}

// runAudit starts an audit, in which every node reads all of its state and its log. It waits until that is over or
// the node stops.
func (e *episode) runAudit(node string) {
	ctx, cancel := context.WithTimeout(context.Background(), faultTimeout)
	defer cancel()
	go func() {
		defer cancel()
		_ = await(node+" has stopped", func() bool { return ctx.Err() != nil || e.Death(node) != "" })
	}()
	// The damaged node may end the audit in any way. If it does not stop, it gets more flips.
	_, _ = verify.City(ctx, e.Client().As(order.Operator, "nemesis"), e.city())
}

// replaceDamaged does what the runbook says. A node sets a damaged state aside by itself, and a damaged log needs
// its data_dir emptied.
func (e *episode) replaceDamaged(node, file string) error {
	if e.Death(node) == "" {
		if _, err := e.kill(node); err != nil {
			return err
		}
	}
	if filepath.Base(file) == logFile {
		return os.RemoveAll(e.dataDirs[node])
	}
	if strings.Contains(e.Death(node), damagedMessage) {
		return nil
	}
	// The run has failed already, and need not fail again for the same damage.
	return os.RemoveAll(file)
}
