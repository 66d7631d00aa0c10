package chaos

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"tiffin/cmd/internal/lab/chaos/check"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/nemesis"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// lastAct is the loss of the whole cell. It has a workload and a history of its own, since the other checks allow no
// write to be lost.
type lastAct struct {
	*run
	loss     *check.Loss
	recorder *history.Recorder
	fault    *nemesis.Loss
	load     *workload.Workload
}

// wantsLoss is false for a run that was interrupted, or that lacks the evidence to compare a restore with.
func (r *run) wantsLoss(ctx context.Context) bool {
	isChosen := len(r.Faults) == 0 || slices.Contains(r.Faults, nemesis.LoseCell)
	return isChosen && r.hasBackup() && ctx.Err() == nil && len(r.evidence.Unread) == 0
}

// hasBackup is true for a cell that the run has started on this build. An earlier one would refuse the settings.
func (o Options) hasBackup() bool { return o.Attach == "" && o.Binary == "" && o.UpgradeFrom == "" }

// loseCell destroys the cell amid new orders, brings it back as the runbook says, and gathers the evidence.
func (r *run) loseCell(ctx context.Context) *check.Loss {
	loss := &check.Loss{KeepsLostCharges: r.Seed%2 == 1}
	loss.Evidence = check.Evidence{Tag: r.evidence.Tag + "-last", Final: &workload.Final{}}
	act := &lastAct{run: r, loss: loss, recorder: history.NewRecorder()}
	act.fault = r.rig.NewLoss(act.recorder, r.Seed)
	if err := act.perform(ctx); err != nil {
		loss.Failure = err.Error()
	}
	loss.Evidence.Log = act.recorder.Finish()
	return loss
}

func (a *lastAct) perform(ctx context.Context) (err error) {
	a.printf("Ordering again, for the loss of the whole cell.")
	options := a.workloadOptions()
	// The earlier couriers are still online, and would let offers run out if nobody played them.
	options.CouriersTag = options.Tag
	options.Tag = a.loss.Evidence.Tag
	options.History = a.recorder
	a.load, err = workload.Start(ctx, options)
	if err != nil {
		return err
	}
	defer a.load.Close()
	for _, step := range []func() error{a.strike, a.restore, a.readRestored, a.settle, a.readBooks} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (a *lastAct) strike() error {
	ordering, stopOrdering := context.WithCancel(context.Background())
	var customers sync.WaitGroup
	customers.Go(func() { a.load.TakeOrders(ordering) })
	at, target, err := a.fault.Strike()
	stopOrdering()
	customers.Wait()
	a.load.Halt()
	a.loss.At = at
	a.printFault(history.Fault{Name: nemesis.LoseCell, Target: target})
	return err
}

func (a *lastAct) restore() error {
	if err := a.fault.Restore(); err != nil {
		return err
	}
	a.loss.StartedAgain = a.recorder.Now()
	if err := a.fault.StartAgain(); err != nil {
		return err
	}
	// The router has held the apps' last calls, and the new cell answers them.
	a.load.Close()
	return nil
}

func (a *lastAct) readRestored() error {
	var recovery api.Recovery
	recoveryErr := a.get("recovery", &recovery)
	a.loss.RestoredAt = recovery.At
	a.printf("Restored as of %s. Reconciling.", recovery.StateOf)
	var restoredErr, earlierErr error
	a.loss.Restored, restoredErr = a.load.ReadRestored()
	a.loss.Earlier, earlierErr = a.load.ReadAgain(a.evidence.Final.Orders)
	return errors.Join(recoveryErr, restoredErr, earlierErr, a.load.GatherPrices(a.loss.Evidence.Final))
}

func (a *lastAct) settle() (err error) {
	lostCharges := reconcile.RefundLost
	if a.loss.KeepsLostCharges {
		lostCharges = reconcile.KeepLost
	}
	if err := a.fault.Reconcile(lostCharges); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	a.loss.Evidence.Final.Orders, err = a.load.EndRestored(ctx)
	return err
}

func (a *lastAct) readBooks() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), auditTimeout)
	defer cancel()
	e := &a.loss.Evidence
	if err := a.load.GatherBalances(e.Final); err != nil {
		return err
	}
	e.Books, err = a.books("")
	if err != nil {
		return err
	}
	e.Reconcile, err = reconcile.Run(ctx, reconcile.Options{Config: a.config, Progress: func() {}})
	if err != nil {
		return err
	}
	e.Audit, err = verify.City(ctx, a.router.As(order.Operator, e.Tag), a.config.City.ID)
	return err
}

func (a *lastAct) get(path string, reply any) error {
	return a.router.As(order.Operator, a.loss.Evidence.Tag).Do(http.MethodGet, client.CityPath(a.config.City.ID, path), "", nil, reply)
}
