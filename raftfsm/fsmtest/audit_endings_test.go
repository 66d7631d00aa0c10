package fsmtest

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// fault says who is to blame for the way that a child ended.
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

// faultOf works out the fault from who ended a child, and in which state. It does not read the child's Ending.
func (a *auditor) faultOf(o *order.Order, event *order.Event) fault {
	child := a.childOf(event.Subject)
	siblings := a.orders[o.ID()].children
	failedByItsKitchen := func(other *auditedChild) bool {
		return other.fault == byKitchen && other.restaurant == child.restaurant
	}
	by := event.Actor.Role
	if forced, is := a.last.Command.(*command.Force); is && by == order.Support {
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
		return a.faultAtDoor(o, event)
	case event.State == order.FailedDelivery:
		return neverCame
	case event.State == order.Rejected || by == order.Restaurant || by == order.Courier:
		return byKitchen
	case by != order.System:
		return byPlatform
	case o.Child(event.Subject.Seq).Reason == "sibling_failed":
		failedTheOrder := func(other *auditedChild) bool { return other.fault.failsTheOrder() }
		if !o.Quote.AllOrNothing || !slices.ContainsFunc(siblings, failedTheOrder) {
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

// ending is a row of the table of endings in docs/money.md.
type ending struct {
	name          string
	percentPaid   int64 // of the price, by the customers
	paysFeeAndTip bool  // the price includes those
	usesCoupon    bool

	restaurantGetsSale bool
	courierGetsPay     bool
	courierGetsTip     bool
}

// endingOf finds the row for a child that ends in a state. The child's own state is still the one before.
func (a *auditor) endingOf(o *order.Order, child *auditedChild, end order.State) ending {
	refunds := a.state().RulesOf(o).CancelRefundPercent
	from := child.state
	afterCollection := func(name string, percentPaid int64) ending {
		return ending{
			name:               name,
			percentPaid:        percentPaid,
			paysFeeAndTip:      true,
			usesCoupon:         true,
			restaurantGetsSale: true,
			courierGetsPay:     true,
			courierGetsTip:     true,
		}
	}
	switch {
	case end == order.Delivered:
		return afterCollection("delivered", 100)
	case from == order.Created || from == order.PendingAccept:
		return ending{name: "before acceptance"}
	case child.fault == byCustomer && from != order.Collected:
		refundFrom := map[order.State]int64{
			order.Accepted: refunds.Accepted,
			order.Cooking:  refunds.Cooking,
			order.Ready:    refunds.Ready,
		}
		return ending{
			name:               "customer before collection",
			percentPaid:        100 - refundFrom[from],
			usesCoupon:         true,
			restaurantGetsSale: from != order.Accepted,
		}
	case child.fault == byCustomer || child.fault == notAtDoor:
		return afterCollection("customer after collection", 100-refunds.Collected)
	case child.fault == byKitchen && child.arrived:
		return ending{name: "restaurant, courier at the door", courierGetsPay: true}
	case child.fault == byKitchen:
		return ending{name: "restaurant"}
	default:
		return ending{name: string(child.fault), restaurantGetsSale: from != order.Accepted}
	}
}

// checkEnding works out what each payer owes for a child that has ended, and checks what was posted for it.
func (a *auditor) checkEnding(o *order.Order, event *order.Event) {
	seq := event.Subject.Seq
	child := a.childOf(event.Subject)
	child.fault = a.faultOf(o, event)
	row := a.endingOf(o, child, event.State)
	child.usedCoupon = row.usesCoupon
	a.seen["ending: "+row.name]++
	for i, payer := range a.orders[o.ID()].payers {
		share := &child.shares[i]
		price := a.served(o, seq, o.Child(seq).Unavailable, payer.payer).food
		if row.paysFeeAndTip {
			price += share.fee + share.tip
		}
		refund := price * (100 - row.percentPaid) / 100
		share.owes = min(share.owes, price-refund)
	}
	if want := a.earnings(o, seq, row); !slices.Equal(child.ending, want) {
		a.t.Fatalf("%s ended from %s (%s), and posted %+v, want %+v", event.Subject, child.state, row.name, child.ending, want)
	}
}

// earnings returns the postings that an ending should make to a child's restaurant and courier.
func (a *auditor) earnings(o *order.Order, seq int, row ending) (postings []ledger.Posting) {
	cityRules := a.state().RulesOf(o)
	part := o.Part(seq)
	child := a.childOf(o.ChildID(seq))
	served := a.served(o, seq, o.Child(seq).Unavailable, everybody)
	credit := func(book ledger.Book, owner string, purpose ledger.Purpose, amount int64) {
		if amount != 0 {
			account := ledger.Account{Book: book, Owner: owner}
			postings = append(postings, ledger.Posting{Account: account, Purpose: purpose, Amount: -amount})
		}
	}
	if row.restaurantGetsSale {
		credit(ledger.Restaurant, child.restaurant, ledger.Sale, served.goods)
		credit(ledger.Tax, child.restaurant, ledger.Sale, served.tax)
		var funded int64
		if a.orders[o.ID()].couponFunder == child.restaurant {
			funded = served.discount
			a.seen["commission after a restaurant's own coupon"]++
		}
		if served.goods < served.subtotal {
			a.seen["commission after tax that prices include"]++
		}
		credit(ledger.Restaurant, child.restaurant, ledger.Commission, -(served.goods-funded)*cityRules.CommissionBasisPoints/10_000)
		credit(ledger.Restaurant, child.restaurant, ledger.Coupon, -funded)
	}
	if row.courierGetsPay {
		pay := cityRules.CourierPay + cityRules.CourierPayPerKm*part.Meters/1000
		credit(ledger.Courier, child.courier, ledger.Pay, pay*(100+part.SurgePercent)/100)
	}
	if row.courierGetsTip {
		credit(ledger.Courier, child.courier, ledger.Tip, part.Sums.Tip)
	}
	return postings
}

func (a *auditor) checkAllOrNothing(o *order.Order) {
	if !o.Quote.AllOrNothing {
		return
	}
	children := a.orders[o.ID()].children
	for _, ended := range children {
		for _, other := range children {
			mustEndToo := ended.fault == byCustomer || (ended.fault.failsTheOrder() && other.state != order.Collected)
			if other.state.Live() && mustEndToo {
				a.t.Fatalf("%s is all or nothing, and %+v outlives %+v", o.ID(), other, ended)
			}
		}
	}
}
