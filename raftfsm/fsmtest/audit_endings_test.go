package fsmtest

import (
	"cmp"
	"slices"

	"tiffin/raftfsm"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// fault is whose doing a child's end was.
type fault string

const (
	noFault    fault = ""
	byCustomer fault = "customer"
	notAtDoor  fault = "not at the door"
	byKitchen  fault = "restaurant"
	byPlatform fault = "platform"
	neverCame  fault = "never delivered"
)

func (f fault) failsTheOrder() bool { return f == byKitchen || f == byPlatform || f == neverCame }

// faultOf works from who ended a child, and from where. It does not read the child's Ending.
func (a *auditor) faultOf(o *order.Order, event *order.Event) fault {
	child, siblings := a.childOf(event.Subject), a.orders[o.ID()].children
	failedByItsKitchen := func(other *auditedChild) bool {
		return other.fault == byKitchen && other.restaurant == child.restaurant
	}
	by := event.Actor.Role
	if forced, is := a.last.Command.(*raftfsm.Force); is && by == order.Support {
		a.seen["forced to "+event.State.String()]++
		by = map[string]order.Role{"customer": order.Customer, "restaurant": order.Restaurant}[forced.Forcing.Fault]
		if by == order.Customer && event.State == order.FailedDelivery {
			return notAtDoor
		}
		by = cmp.Or(by, order.Support)
	}
	switch {
	case event.State == order.Delivered:
		return noFault
	case by == order.Customer:
		return byCustomer
	case event.State == order.FailedDelivery && by == order.Courier:
		return notAtDoor
	case event.State == order.FailedDelivery:
		return neverCame
	case event.State == order.Rejected || by == order.Restaurant || by == order.Courier:
		return byKitchen
	case by != order.System:
		return byPlatform
	case o.Child(event.Subject.Seq).Reason == "sibling_failed":
		if !o.Quote.AllOrNothing || !slices.ContainsFunc(siblings, func(other *auditedChild) bool { return other.fault.failsTheOrder() }) {
			a.t.Fatalf("%s was cancelled with a sibling for no cause", event.Subject)
		}
		if slices.ContainsFunc(siblings, failedByItsKitchen) {
			a.seen["failed by its own kitchen at "+child.state.String()]++
			return byKitchen
		}
		return byPlatform
	case child.state == order.Created:
		return noFault
	case child.arrived:
		return byKitchen
	default:
		return byPlatform
	}
}

// checkEnding compares an ending with the table in docs/money.md.
func (a *auditor) checkEnding(o *order.Order, event *order.Event) {
	seq, child, percents := event.Subject.Seq, a.childOf(event.Subject), a.state().RulesOf(o).CancelRefundPercent
	from := child.state
	percent := map[order.State]int64{order.Accepted: percents.Accepted, order.Cooking: percents.Cooking, order.Ready: percents.Ready}[from]

	var row string
	var kept int64 // the percent that the customers pay
	var withExtras bool
	var sale, pay, tip bool
	switch child.fault = a.faultOf(o, event); {
	case event.State == order.Delivered:
		row, kept, withExtras, sale, pay, tip, child.usedCoupon = "delivered", 100, true, true, true, true, true
	case from == order.Created || from == order.PendingAccept:
		row = "before acceptance"
	case child.fault == byCustomer && from != order.Collected:
		row, kept, sale, child.usedCoupon = "customer before collection", 100-percent, from != order.Accepted, true
	case child.fault == byCustomer || child.fault == notAtDoor:
		row, kept, withExtras, sale, pay, tip, child.usedCoupon = "customer after collection", 100-percents.Collected, true, true, true, true, true
	case child.fault == byKitchen && child.arrived:
		row, pay = "restaurant, courier at the door", true
	case child.fault == byKitchen:
		row = "restaurant"
	default:
		row, sale = string(child.fault), from != order.Accepted
	}
	a.seen["ending: "+row]++
	for i, payer := range a.orders[o.ID()].payers {
		price := a.served(o, seq, o.Child(seq).Unavailable, payer.payer).food
		if withExtras {
			price += child.shares[i].fee + child.shares[i].tip
		}
		child.shares[i].owes = min(child.shares[i].owes, price-price*(100-kept)/100)
	}
	if want := a.earnings(o, seq, sale, pay, tip); !slices.Equal(child.ending, want) {
		a.t.Fatalf("%s ended from %s (%s), and posted %+v, want %+v", event.Subject, from, row, child.ending, want)
	}
}

// earnings are the postings to a child's restaurant and courier.
func (a *auditor) earnings(o *order.Order, seq int, sale, pay, tip bool) (postings []ledger.Posting) {
	rules, part, child := a.state().RulesOf(o), o.Part(seq), a.childOf(o.ChildID(seq))
	served := a.served(o, seq, o.Child(seq).Unavailable, everybody)
	gets := func(due bool, book ledger.Book, owner string, purpose ledger.Purpose, amount int64) {
		if due && amount != 0 {
			postings = append(postings, ledger.Posting{Account: ledger.Account{Book: book, Owner: owner}, Purpose: purpose, Amount: -amount})
		}
	}
	gets(sale, ledger.Restaurant, child.restaurant, ledger.Sale, served.goods)
	gets(sale, ledger.Tax, child.restaurant, ledger.Sale, served.tax)
	gets(sale, ledger.Restaurant, child.restaurant, ledger.Commission, -served.subtotal*rules.CommissionBasisPoints/10_000)
	gets(sale && a.orders[o.ID()].couponFunder == child.restaurant, ledger.Restaurant, child.restaurant, ledger.Coupon, -served.discount)
	gets(pay, ledger.Courier, child.courier, ledger.Pay, rules.CourierPay+rules.CourierPayPerKm*part.Meters/1000)
	gets(tip, ledger.Courier, child.courier, ledger.Tip, part.Sums.Tip)
	return postings
}

func (a *auditor) checkAllOrNothing(o *order.Order) {
	if !o.Quote.AllOrNothing {
		return
	}
	children := a.orders[o.ID()].children
	for _, ended := range children {
		for _, other := range children {
			if other.state.Live() && (ended.fault == byCustomer || ended.fault.failsTheOrder() && other.state != order.Collected) {
				a.t.Fatalf("%s is all or nothing, and %+v outlives %+v", o.ID(), other, ended)
			}
		}
	}
}
