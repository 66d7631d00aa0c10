package workload

import (
	"errors"
	"net/http"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// The rules that the run gives a city of its own once the cell knows them.
const (
	doorWaitSeconds = 1
	cashLimit       = 150_000 // some carts cost more
	maxUnpaidOrders = 3
)

// learnVersion asks the nodes until it knows which version the cell starts at.
func (w *Workload) learnVersion() error {
	w.History.With(func(log *history.Log) { log.Upgrade.NewFrom = history.Never })
	return retryRead(func() error {
		w.askVersions()
		if w.upgrade() == (history.Upgrade{NewFrom: history.Never}) {
			return errors.New("no node runs the first release, and none is at version 2")
		}
		return nil
	})
}

func (w *Workload) askVersions() {
	for _, node := range w.Nodes {
		asked := w.History.Now()
		var status api.NodeStatus
		if node.As(order.Operator, w.Tag).Do(http.MethodGet, "/status", "", nil, &status) != nil {
			continue
		}
		w.History.With(func(log *history.Log) {
			switch {
			case status.CellVersion >= state.Version2:
				log.Upgrade.NewFrom = min(log.Upgrade.NewFrom, w.History.Now())
			case status.CellVersion == 0:
				// Only the first release shows none. A node that shows version 1 may merely be behind the others.
				log.Upgrade.OldUntil = asked
			}
		})
	}
}

func (w *Workload) upgrade() (upgrade history.Upgrade) {
	w.History.With(func(log *history.Log) { upgrade = log.Upgrade })
	return upgrade
}

func (w *Workload) isAtVersion2() bool { return w.upgrade().NewFrom != history.Never }

// awaitVersion2 watches for the upgrade, and then turns on in the run's own city what version 1 lacks.
func (w *Workload) awaitVersion2() {
	for !w.isAtVersion2() {
		if !pause(w.working, retryPause) {
			return
		}
		w.askVersions()
	}
	rules := map[string]any{
		"doorWaitSeconds": doorWaitSeconds,
		"cashLimit":       cashLimit,
		"maxUnpaidOrders": maxUnpaidOrders,
		"handoverCode":    true,
	}
	for w.OwnsCity && w.working.Err() == nil {
		if w.changeRules(rules) == nil {
			w.hasLaterRules.Store(true)
			return
		}
		pause(w.working, retryPause)
	}
}

func (w *Workload) changeRules(patch any) error {
	return w.operator().Do(http.MethodPatch, client.CityPath(w.City, "rules"), "", patch, nil)
}
