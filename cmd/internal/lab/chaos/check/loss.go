package check

import (
	"fmt"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

// MostLost is the promise: a restore has every write that was acknowledged longer than this before the loss.
const MostLost = 2 * time.Second

// Loss is what the loss of the whole cell leaves. A workload of its own runs up to it, after the rest of the run was read.
type Loss struct {
	// Evidence is that workload's, read once support has ended its orders.
	Evidence Evidence `json:"evidence"`
	Failure  string   `json:"failure,omitempty"` // why the evidence is incomplete

	At         history.Moment `json:"at"`
	RestoredAt logtime.Time   `json:"restoredAt"`
	// StartedAgain is when the new cell was started. Any earlier reply is the old cell's.
	StartedAgain history.Moment `json:"startedAgain"`

	Earlier  map[string]*api.Order `json:"earlier"`  // the rest of the run's orders, read again
	Restored []workload.FinalOrder `json:"restored"` // this workload's orders, before anybody touched them

	KeepsLostCharges bool `json:"keepsLostCharges"`
}

// Damage is what a restore lacked.
type Damage struct {
	Writes     int `json:"writes"` // acknowledged in the seconds before the loss
	LostWrites int `json:"lostWrites"`
	// OldestSeconds is how long before the loss the earliest of the lost writes was acknowledged.
	OldestSeconds float64 `json:"oldestSeconds"`
}

func (d Damage) String() string {
	return fmt.Sprintf("%d of the last %d writes are missing, the oldest from %.3f s before the loss", d.LostWrites, d.Writes, d.OldestSeconds)
}

// AfterLoss checks a restore. earlier is the evidence of the rest of the run. If the restore failed, there is no Damage.
func AfterLoss(earlier *Evidence, loss *Loss) ([]Result, *Damage) {
	writes := Result{Name: "restore", Claim: fmt.Sprintf("a restore lacks only the last %.0f s", MostLost.Seconds())}
	books := Result{Name: "restored-books", Claim: "after it, the provider's books equal the ledger"}
	if loss.Failure != "" {
		writes.Fail("%s", loss.Failure)
		writes.Examined = "it broke off"
		books.NotRun = true
		books.Examined = "it needs a restored city"
		return []Result{writes, books}, nil
	}
	damage := loss.lacksOnlyTheEnd(&writes)
	loss.keepsEarlierOrders(&writes, earlier)
	loss.flagsWhatWasUnderWay(&writes)
	loss.cooksNothingTwice(&writes)
	for _, problem := range loss.Evidence.Audit.Problems {
		writes.Fail("%s", problem.Detail)
	}
	writes.Examined = fmt.Sprintf("%d writes; %d earlier orders; %d replicas",
		damage.Writes, len(earlier.Final.Orders), len(loss.Evidence.Audit.Replicas))

	c := newChecker(&loss.Evidence)
	c.ended(&books)
	c.reconciled(&books)
	books.Examined = c.books(&books) + "; " + loss.accountsForLostOrders(&books, earlier, c)
	return []Result{writes, books}, &damage
}

// lacksOnlyTheEnd looks for each acknowledged write. Those that are missing must be recent, and come after all that are there.
func (l *Loss) lacksOnlyTheEnd(r *Result) (damage Damage) {
	restored := newChecker(&Evidence{Log: l.Evidence.Log, Final: &workload.Final{Orders: l.asBackedUp()}})
	var lost []*history.Call
	// Only a menu shows how far the backup reaches. Another call may be a retry, whose effect came before its start.
	var lastKept history.Moment
	for i := range l.Evidence.Log.Calls {
		call := &l.Evidence.Log.Calls[i]
		isMenu := call.Kind == history.Publish
		if call.Outcome != history.Done || call.End > l.StartedAgain || !isMenu && eventsOf[call.Kind] == nil {
			continue
		}
		damage.Writes++
		switch {
		case isMenu && l.Evidence.Final.Prices[call.Version] == call.Amount:
			lastKept = max(lastKept, call.Start)
		case isMenu || !restored.kept(call):
			lost = append(lost, call)
		}
	}
	for _, call := range lost {
		age := l.At - call.End
		damage.OldestSeconds = max(damage.OldestSeconds, age.Seconds())
		write := fmt.Sprintf("%s's %s %s", call.Actor, call.Kind, call.Subject)
		r.require(age.Duration() <= MostLost, "%s was acknowledged %s before the loss, and is missing", write, at(age))
		r.require(call.End >= lastKept, "%s is missing, though a later write is there", write)
	}
	damage.LostWrites = len(lost)
	r.require(damage.Writes > 0, "no write was acknowledged before the loss")
	return damage
}

// asBackedUp returns the restored orders without what the new cell has added to their histories.
func (l *Loss) asBackedUp() []workload.FinalOrder {
	orders := slices.Clone(l.Restored)
	isNew := func(event api.AuditEvent) bool { return event.At >= l.RestoredAt }
	for i := range orders {
		orders[i].Events = slices.DeleteFunc(slices.Clone(orders[i].Events), isNew)
	}
	return orders
}

// keepsEarlierOrders shows that the store was written without a gap through all the other faults.
func (l *Loss) keepsEarlierOrders(r *Result, earlier *Evidence) {
	for i := range earlier.Final.Orders {
		before := &earlier.Final.Orders[i].Order
		after := l.Earlier[before.OrderID]
		if after == nil {
			r.Fail("%s had ended long before the loss, and is missing", before.OrderID)
			continue
		}
		r.require(after.Version >= before.Version && outcomeOf(after) == outcomeOf(before),
			"%s was %s at version %d, and is restored as %s at version %d",
			before.OrderID, outcomeOf(before), before.Version, outcomeOf(after), after.Version)
	}
}

func outcomeOf(o *api.Order) string {
	return fmt.Sprintf("%s with %d captured and %d refunded", o.Status, o.Payment.Captured, o.Payment.Refunded)
}

func (l *Loss) flagsWhatWasUnderWay(r *Result) {
	underWay := []string{"PENDING_ACCEPT", "ACCEPTED", "COOKING", "READY", "COLLECTED"}
	for _, o := range l.asBackedUp() {
		// A scheduled order may have started since the restore.
		wasPaid := slices.ContainsFunc(o.Events, func(event api.AuditEvent) bool { return event.Event == "PAID" })
		for _, child := range o.Children {
			r.require(!wasPaid || !slices.Contains(underWay, child.State) || slices.Contains(child.Flags, "restored"),
				"%s is restored as %s, with no flag", child.ChildID, child.State)
		}
	}
}

// cooksNothingTwice looks for a child that the new cell has sent to its kitchen, though the old one had had it collected.
func (l *Loss) cooksNothingTwice(r *Result) {
	collected := map[string]bool{}
	for i := range l.Evidence.Log.Calls {
		if call := &l.Evidence.Log.Calls[i]; call.Kind == "collect" && call.Outcome == history.Done && call.End <= l.StartedAgain {
			collected[call.Subject] = true
		}
	}
	for i := range l.Evidence.Final.Orders {
		for _, event := range l.Evidence.Final.Orders[i].Events {
			if event.Event == "PAID" && event.At >= l.RestoredAt {
				r.require(!collected[*event.ChildID], "%s was collected before the loss, and sent to its kitchen after it", *event.ChildID)
			}
		}
	}
}

// accountsForLostOrders finds in the provider's books the payments whose orders the city lacks. None may hold anything, and
// the ledger must have gained exactly what the provider has kept since the rest of the run.
func (l *Loss) accountsForLostOrders(r *Result, earlier *Evidence, c *checker) string {
	gained := keptAt(l.Evidence.Books) - keptAt(earlier.Books)
	posted := l.Evidence.Final.Balances["provider"] - earlier.Final.Balances["provider"]
	r.require(posted == gained, "the provider has kept %d more since the other faults, and the ledger has %d more there", gained, posted)

	lost, charged := 0, 0
	for _, payment := range l.Evidence.Books.Payments {
		if c.orders[payment.OrderID] != nil || l.Earlier[payment.OrderID] != nil {
			continue
		}
		lost++
		r.require(payment.Authorised == 0 || payment.Captured > 0 || payment.Voided,
			"the lost order %s has a hold of %d left open", payment.OrderID, payment.Authorised)
		if payment.Captured > 0 {
			charged++
		}
		r.require(l.KeepsLostCharges || payment.Refunded == payment.Captured,
			"the lost order %s was to be refunded, and got back %d of %d", payment.OrderID, payment.Refunded, payment.Captured)
	}
	report := l.Evidence.Reconcile
	r.require(len(report.Lost) == 0 && !report.PaymentsPaused,
		"tiffin reconcile still lists %d lost orders, or payments are paused", len(report.Lost))
	return fmt.Sprintf("%d of lost orders, %d of those charged", lost, charged)
}

func keptAt(books sandbox.Books) (kept int64) {
	for _, payment := range books.Payments {
		kept += payment.Captured - payment.Refunded - payment.ChargedBack
	}
	return kept
}
