package state

import (
	"cmp"
	"iter"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// maxChildrenRead bounds the children that are read to tell whether a kitchen is busy. A kitchen with more is busy.
const maxChildrenRead = 1000

// kitchens indexes the live children by restaurant. It has no table: orders fills it.
type kitchens struct {
	live          map[order.ID]*order.Order // owned by orders
	rules         *ruleVersions
	interruptions *interruptions

	started  map[string]*btree.BTreeG[order.ChildID] // children that are not waiting for a scheduled start
	paid     counter                                 // those of them that are paid, and so have reached the kitchen
	pending  counter                                 // those that the kitchen has yet to accept or finish
	bookings *btree.BTreeG[booking]
	tickets  map[ticket]int // how many children have each; those of version 1 all have 0
}

func newKitchens(live map[order.ID]*order.Order, versions *ruleVersions, missed *interruptions) kitchens {
	return kitchens{
		live:          live,
		rules:         versions,
		interruptions: missed,
		started:       map[string]*btree.BTreeG[order.ChildID]{},
		paid:          counter{},
		pending:       counter{},
		bookings:      newTree(booking.before),
		tickets:       map[ticket]int{},
	}
}

// booking is a scheduled order's place at one restaurant. It is kept by the time of delivery and
// not by slot, so that slots may change their length.
type booking struct {
	restaurantID string
	deliverAt    logtime.Time
	order        order.ID
}

func (b booking) before(other booking) bool {
	return cmp.Or(
		cmp.Compare(b.restaurantID, other.restaurantID),
		cmp.Compare(b.deliverAt, other.deliverAt),
		cmp.Compare(b.order, other.order),
	) < 0
}

type ticket struct {
	restaurantID string
	number       int64
}

// IsTicketTaken tells whether a live child of a restaurant has a ticket.
func (k *kitchens) IsTicketTaken(restaurantID string, number int64) bool {
	return k.tickets[ticket{restaurantID, number}] > 0
}

func (k *kitchens) add(child *childEntries) {
	k.tickets[ticket{child.restaurantID, child.ticket}]++
	if child.booking.order != 0 {
		k.bookings.Set(child.booking)
	}
	if child.hasStarted {
		if k.started[child.restaurantID] == nil {
			k.started[child.restaurantID] = newTree(order.ChildID.Before)
		}
		k.started[child.restaurantID].Set(child.id)
	}
	if child.isPaid {
		k.paid.add(child.restaurantID, 1)
	}
	if child.isPending {
		k.pending.add(child.restaurantID, 1)
	}
}

func (k *kitchens) remove(child *childEntries) {
	held := ticket{child.restaurantID, child.ticket}
	k.tickets[held]--
	if k.tickets[held] == 0 {
		delete(k.tickets, held)
	}
	if child.booking.order != 0 {
		k.bookings.Delete(child.booking)
	}
	if child.hasStarted {
		k.started[child.restaurantID].Delete(child.id)
	}
	if child.isPaid {
		k.paid.add(child.restaurantID, -1)
	}
	if child.isPending {
		k.pending.add(child.restaurantID, -1)
	}
}

// Kitchen yields a restaurant's live children that are paid, each as its order and seq, oldest first.
func (k *kitchens) Kitchen(restaurantID string) iter.Seq2[*order.Order, int] {
	return func(yield func(*order.Order, int) bool) {
		children := k.started[restaurantID]
		if children == nil {
			return
		}
		children.Scan(func(id order.ChildID) bool {
			o := k.interruptions.asIfCaughtUp(k.live[id.Order])
			if !o.Child(id.Seq).Paid {
				return true
			}
			return yield(o, id.Seq)
		})
	}
}

// KitchenSize returns how many children Kitchen would yield.
func (k *kitchens) KitchenSize(restaurantID string) int { return int(k.paid[restaurantID]) }

// StartsSoon tells whether a scheduled order counts as an order for now. Without this, a
// deliverAt just a moment ahead would be a way round surge and a kitchen's cap.
func StartsSoon(startAt, now logtime.Time) bool { return startAt <= now.Plus(15*60) }

// HasRoom tells whether a restaurant's cap allows so many more children. It counts the
// live ones, paid or not, and the scheduled orders that start soon.
func (k *kitchens) HasRoom(restaurant *catalog.Restaurant, more int, now logtime.Time) bool {
	limit := int(restaurant.Profile.MaxActiveOrders)
	if limit == 0 {
		return true
	}
	total := more
	if children := k.started[restaurant.ID]; children != nil {
		total += children.Len()
	}
	k.bookings.Ascend(booking{restaurantID: restaurant.ID}, func(b booking) bool {
		o := k.live[b.order]
		if b.restaurantID != restaurant.ID || !StartsSoon(o.StartAt, now) {
			return false
		}
		if o.WaitsToStart() {
			total++
		}
		return total <= limit
	})
	return total <= limit
}

// BusySeconds returns how much longer than usual a kitchen is expected to take. It is worked out from
// the children in hand and never stored, so a kitchen recovers as soon as it has caught up.
func (k *kitchens) BusySeconds(restaurant *catalog.Restaurant, now logtime.Time) int64 {
	profile := &restaurant.Profile
	cityRules := k.rules.Rules()
	children := k.started[restaurant.ID]
	if children == nil {
		return 0
	}
	mostPending := cmp.Or(profile.BusyAboveOrders, cityRules.BusyAboveOrders)
	if k.pending[restaurant.ID] > mostPending || children.Len() > maxChildrenRead {
		return cityRules.BusyExtraSeconds
	}
	mostSeconds := cmp.Or(profile.BusyAboveSeconds, max(2*profile.PrepSeconds, 60))
	for id := range children.Scan {
		child := k.live[id.Order].Child(id.Seq)
		if isCooking(child) && now > child.AcceptedAt.Plus(mostSeconds) {
			return cityRules.BusyExtraSeconds
		}
	}
	return 0
}

func isCooking(child *order.Child) bool {
	return child.State == order.Accepted || child.State == order.Cooking
}

func isPending(child *order.Child) bool {
	return child.State == order.PendingAccept || isCooking(child)
}
