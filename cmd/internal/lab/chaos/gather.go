package chaos

import (
	"context"
	"sync"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/cmd/internal/lab/chaos/check"
	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/raftfsm/order"
)

const (
	// settleTimeout is how long a healed cell has to end its orders.
	settleTimeout = 45 * time.Second
	// streamTimeout is how long streams may then lag.
	streamTimeout = 10 * time.Second
	// auditTimeout is how long the product has for reconciling and for examining its replicas.
	auditTimeout = 10 * time.Minute
)

// gather reads all the evidence that it can, and notes what it could not read.
// It fails only if the city's payments are set up wrongly.
func (r *run) gather(load *workload.Workload, began time.Time) error {
	e := &r.evidence
	provider, err := gateway.New(gateway.Options{Config: r.config.Payments, Currency: r.config.City.Currency})
	if err != nil {
		return err
	}
	e.Terms = account.Terms(provider.Terms())

	recovering, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	r.awaitNodes(recovering)
	r.gatherOrders(load)
	r.printf("Checking.")
	r.gatherCity(load, began)
	r.awaitStreams()
	e.MarkUnread(check.Feed, r.gatherFeed(began))
	e.MarkUnread(check.Deliveries, r.gatherDeliveries())
	e.Books, err = r.books("")
	e.MarkUnread(check.ProviderBooks, err)

	ctx, cancel := context.WithTimeout(context.Background(), auditTimeout)
	defer cancel()
	since := began.Add(-time.Minute)
	e.Reconcile, err = reconcile.Run(ctx, reconcile.Options{Config: r.config, Since: since, Progress: func() {}})
	e.MarkUnread(check.Reconciliation, err)
	e.Audit, err = verify.City(ctx, r.router.As(order.Operator, e.Tag), r.config.City.ID)
	e.MarkUnread(check.Audit, err)
	return nil
}

func (r *run) gatherOrders(load *workload.Workload) {
	e := &r.evidence
	settling, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	e.Final = &workload.Final{}
	err := load.GatherOrders(settling, e.Final)
	e.MarkUnread(check.AllOrders, err)
	if len(e.Final.Orders) == 0 {
		e.MarkUnread(check.Orders, err)
	}
}

// gatherCity makes its reads side by side, so that a city that is down is waited for only once.
func (r *run) gatherCity(load *workload.Workload, began time.Time) {
	e := &r.evidence
	reads := map[check.Source]func() error{
		check.Menus:      func() error { return load.GatherPrices(e.Final) },
		check.Statements: func() error { return load.GatherStatements(e.Final, began) },
		check.Balances:   func() error { return load.GatherBalances(e.Final) },
		check.CouponUses: func() error { return load.GatherCouponUses(e.Final) },
		check.Reports:    func() error { return load.GatherReports(e.Final, began) },
		check.Rules:      load.ConfirmRules,
	}
	var readers sync.WaitGroup
	var mu sync.Mutex
	for source, read := range reads {
		readers.Go(func() {
			err := read()
			mu.Lock()
			defer mu.Unlock()
			e.MarkUnread(source, err)
		})
	}
	readers.Wait()
}

// awaitStreams waits until every stream has delivered all its events, or streamTimeout has passed.
func (r *run) awaitStreams() {
	deadline := time.Now().Add(streamTimeout)
	for time.Now().Before(deadline) {
		complete := false
		r.recorder.With(func(log *history.Log) {
			r.evidence.Log = log
			complete = check.StreamsAreComplete(&r.evidence)
		})
		if complete {
			return
		}
		time.Sleep(pollInterval)
	}
}
