package state

import (
	"cmp"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	// sweepDelay lets expired records gather before they are swept, as nothing waits for that.
	sweepDelay = 5 * logtime.Second
	// never is the deadline of a live order that has no alarm. It is indexed all the same, so that it can catch up.
	never logtime.Time = math.MaxInt64
)

// Deadline is when something runs out: a courier's offer if CourierID is set, and otherwise
// the order, quote or group that ID names.
type Deadline struct {
	caughtUp  int // how many interruptions At allows for. Those that are behind sort first
	At        logtime.Time
	ID        order.ID
	CourierID string
}

func (d Deadline) before(other Deadline) bool {
	switch {
	case d.caughtUp != other.caughtUp:
		return d.caughtUp < other.caughtUp
	case d.At != other.At:
		return d.At < other.At
	case d.ID != other.ID:
		return d.ID < other.ID
	default:
		return d.CourierID < other.CourierID
	}
}

// dueIn returns up to limit deadlines that have come, starting at those that have caught up with so many interruptions.
func dueIn(tree *btree.BTreeG[Deadline], caughtUp int, now logtime.Time, limit int) (due []Deadline) {
	tree.Ascend(Deadline{caughtUp: caughtUp, At: math.MinInt64}, func(next Deadline) bool {
		if next.At > now || len(due) == limit {
			return false
		}
		due = append(due, next)
		return true
	})
	return due
}

// deadlines indexes the live orders and the open offers by when they run out. It has no table: orders and couriers fill it.
type deadlines struct {
	interruptions *interruptions
	tree          *btree.BTreeG[Deadline]
}

func newDeadlines(missed *interruptions) deadlines {
	return deadlines{interruptions: missed, tree: newTree(Deadline.before)}
}

func (d *deadlines) add(deadline Deadline) { d.tree.Set(deadline) }

func (d *deadlines) remove(deadline Deadline) { d.tree.Delete(deadline) }

// IsCatchingUp tells whether some order or offer has yet to catch up with an outage or a revival.
func (d *deadlines) IsCatchingUp() bool {
	first, exists := d.tree.Min()
	return exists && first.caughtUp < d.interruptions.InterruptionCount()
}

// DueDeadlines returns up to limit orders and offers that need work: first those whose
// deadline has come, and then those that have yet to catch up with an interruption.
func (d *deadlines) DueDeadlines(now logtime.Time, limit int) []Deadline {
	due := dueIn(d.tree, d.interruptions.InterruptionCount(), now, limit)
	return append(due, d.earliestBehind(limit-len(due))...)
}

// earliestBehind returns up to limit deadlines that have yet to catch up, the earliest first.
func (d *deadlines) earliestBehind(limit int) (behind []Deadline) {
	caughtUp := d.leastCaughtUpFrom(0)
	for caughtUp < d.interruptions.InterruptionCount() {
		for _, next := range dueIn(d.tree, caughtUp, never, limit) {
			if next.caughtUp == caughtUp {
				behind = append(behind, next)
			}
		}
		caughtUp = d.leastCaughtUpFrom(caughtUp + 1)
	}
	slices.SortStableFunc(behind, func(a, b Deadline) int { return cmp.Compare(a.At, b.At) })
	return behind[:min(len(behind), limit)]
}

// leastCaughtUpFrom returns the lowest caughtUp that any deadline has, from a number on.
func (d *deadlines) leastCaughtUpFrom(from int) int {
	least := d.interruptions.InterruptionCount()
	d.tree.Ascend(Deadline{caughtUp: from, At: math.MinInt64}, func(next Deadline) bool {
		least = next.caughtUp
		return false
	})
	return least
}

// NextTick returns when a Tick next has something to do, or 0 for never. windowsOpen tells whether any order
// or offer has a deadline running, so that an outage would cost somebody their time.
func (v *View) NextTick() (at logtime.Time, windowsOpen bool) {
	consider := func(due logtime.Time) {
		if at == 0 || due < at {
			at = due
		}
	}
	if v.IsCatchingUp() {
		windowsOpen = true
		consider(v.meta.Now)
	} else if first, exists := v.deadlines.tree.Min(); exists && first.At != never {
		windowsOpen = true
		consider(first.At)
	}
	if v.IsRecounting() {
		consider(v.meta.Now)
	}
	if first, exists := v.carts.expiries.Min(); exists {
		consider(first.At + sweepDelay)
	}
	for _, index := range v.receipts.indexes {
		if index.oldest != 0 {
			consider(index.oldest + sweepDelay)
		}
	}
	return at, windowsOpen
}
