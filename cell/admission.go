package cell

import (
	"tiffin/cell/compare"
	"tiffin/cell/replica"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// providerBacklogSeconds is how much work may wait for the provider's rate limit. Behind
// more, a new order would only wait out its payment window, and hold up the next.
const providerBacklogSeconds = 60

// admission turns new orders away while the city holds all that it can, and all new business with money
// while its replicas differ. Orders under way are never refused.
type admission struct {
	replica        *replica.Replica
	forks          *compare.Forks
	liveOrders     int        // the city's limit
	callsPerSecond int        // the authorisations that the provider's limits allow, or 0
	polls          func() int // counts the open calls that a new order would not wait for
}

func (a *admission) check(cmd command.Command) error {
	if err := a.checkPaymentsRun(cmd); err != nil {
		return err
	}
	switch cmd.(type) {
	case *command.MakeQuote, *command.Place, *command.OpenGroup, *command.QuoteGroup:
		if err := a.checkNoFork(); err != nil {
			return err
		}
		return a.checkRoomForOrder()
	case *command.Refund, *command.Adjust, *command.PayDebt, *command.AdoptDebtPayment, *command.BookLostPayment,
		*command.RecordPayout, *command.RecordDeposit, *command.StartPayoutRun, *command.AdjustBalance:
		return a.checkNoFork()
	default:
		return nil
	}
}

// checkPaymentsRun turns away a customer who would only wait for a payment that the city may not make yet.
func (a *admission) checkPaymentsRun(cmd command.Command) error {
	paused := false
	switch cmd.(type) {
	case *command.Place, *command.PayDebt:
		a.replica.View(func(s *state.View) { paused = s.Revival().PaymentsPaused })
	}
	if paused {
		return refusal.Shed("city: it has just been restored, and takes no orders or payments until its books have been checked")
	}
	return nil
}

func (a *admission) checkNoFork() error {
	if a.forks.HasFork() {
		return refusal.Shed("city: its replicas differ, and it takes no order and moves no money until a majority agrees")
	}
	return nil
}

func (a *admission) checkRoomForOrder() error {
	var counts state.Counts
	a.replica.View(func(s *state.View) { counts = s.Counts() })
	waiting := counts.Calls - a.polls()
	switch {
	case max(counts.Orders, counts.Quotes) >= a.liveOrders:
		return refusal.Overload("the city holds its limit of %d live orders or open quotes", a.liveOrders)
	case a.callsPerSecond > 0 && waiting >= a.callsPerSecond*providerBacklogSeconds:
		return refusal.Overload("%d orders are waiting for the payment provider", waiting)
	}
	return nil
}
