package demo

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/cell/datadir"
	"tiffin/cell/founding"
	"tiffin/cell/repair"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// The demo is its own operator, so it follows the runbook when a city's data has been lost.

// restoreIfLost restores a city that has existed, if none of its nodes has any data left.
func (d *demo) restoreIfLost(ctx context.Context, nodes []configs.Node) error {
	first := nodes[0]
	d.firstNodes = append(d.firstNodes, first)
	guard := founding.Guard{Config: first, Now: time.Now}
	if slices.ContainsFunc(nodes, hasData) || guard.Look(ctx) == "" {
		return nil
	}
	city := first.City.ID
	restored, err := repair.RestoreFromStore(ctx, first, repository.Target{}, func(string, int64, int64) {})
	if err != nil {
		return fmt.Errorf("%s has lost its data, and %w\nTo start afresh, delete %s", city, err, d.dir)
	}
	d.log.print(fmt.Sprintf("%s has lost its data, and is restored from its backup with %d orders as of %s.\n",
		city, restored.Orders, restored.StateOf))
	return nil
}

func hasData(node configs.Node) bool {
	_, err := os.Stat(filepath.Join(node.DataDir, datadir.LogFile))
	return err == nil
}

// reconcileIfPaused resumes a restored city's payments. What to do with the money of lost orders is left to a person.
func (d *demo) reconcileIfPaused(ctx context.Context, node configs.Node) {
	city := node.City.ID
	operator := d.cluster.Client().As(order.Operator, "demo")
	var recovery api.Recovery
	err := retry(ctx, func() error {
		return operator.Do(http.MethodGet, client.CityPath(city, "recovery"), "", nil, &recovery)
	})
	if err != nil || !recovery.PaymentsPaused {
		return
	}
	_, err = reconcile.Adopt(ctx, reconcile.Options{Config: node, Progress: func() {}}, "")
	if err != nil {
		d.log.print(fmt.Sprintf("%s takes no orders until this has succeeded:\n  tiffin reconcile --config %s --adopt\nIt said: %v.\n",
			city, shellWord(node.File), err))
		return
	}
	d.log.print(city + " has been reconciled with the payment provider, and takes orders again.\n")
}
