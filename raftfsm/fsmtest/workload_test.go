package fsmtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

var seed = flag.Uint64("seed", 1, "the seed of the random log")

var couponCodes = []string{"TEN", "FLAT", "DOSA", "FREE"}

// workload writes random lines for a script. Most are the next step of a live order, so
// that orders get far; the rest come at any moment, and are often refused.
type workload struct {
	*script
	*rand.Rand
	afterStep  func(command.Result)
	group      string // the name of the group that is being filled
	withChores bool   // operators also suspend, erase and archive
}

func newWorkload(t *testing.T, seed uint64) *workload {
	return &workload{script: newScript(t, inMemory), Rand: rand.New(rand.NewPCG(seed, 0)), afterStep: func(command.Result) {}}
}

func randomCity(t *testing.T, steps int) *workload {
	t.Logf("-seed=%d", *seed)
	w := newWorkload(t, *seed)
	w.withChores = true
	w.personal = true
	w.play(steps)
	return w
}

func (w *workload) step(line string) { w.afterStep(w.run(line)) }

// play sets the city up, and then runs so many random lines. It repeats a few of them, as a client that retries would.
func (w *workload) play(steps int) {
	for _, line := range []string{
		w.oneOf("terms 50 1", "terms 150 10"),
		`rules {"courierPay":300,"courierPayPerKm":33,"commissionBasisPoints":1750,"pauseAfterTimeouts":9,"autoPauseSeconds":20}`,
		`rules {"deliveryFeePerKm":7}`,
		"distance cafe 120",
		"distance mart 3700 surge=35",
		"tax cafe 88750",
		"coupon TEN percent=10 each=12",
		"coupon FLAT amount=499 uses=8",
		"coupon DOSA percent=33 at=dosa",
		"coupon FREE percent=100",
		"place first cafe/chai",
	} {
		w.step(line)
	}
	for step := range steps {
		if w.withChores && w.IntN(12) == 0 {
			w.step(w.chore())
		}
		line := w.nextLine(fmt.Sprint("o", step))
		line += w.oneOf("", "", fmt.Sprint(" key=", w.IntN(steps)), fmt.Sprint(" request=", step))
		w.step(line)
		if w.IntN(20) == 0 && canRepeat(line) {
			w.step(line)
		}
	}
}

// canRepeat rules out a provider's answer, whose call is gone, and a line that would give one name to a second id.
func canRepeat(line string) bool {
	if strings.HasPrefix(line, "provider") {
		return false
	}
	makesAnID := strings.Contains(line, "/") || strings.HasPrefix(line, "quote-group")
	return !makesAnID || strings.Contains(line, " request=")
}

// oneOf picks at random. A choice that is repeated is more likely.
func (w *workload) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

// someName is a recent order or quote, or one that keeps a courier from taking others.
func (w *workload) someName() string {
	if jobs := w.state().Courier(w.oneOf(couriers...)).Jobs; len(jobs) > 0 {
		return w.withNames(jobs[0].Order.String())
	}
	const recent = 3
	return w.names[len(w.names)-1-w.IntN(min(recent, len(w.names)))]
}

func (w *workload) nextLine(newName string) string {
	if line := w.dealWithDebt(); line != "" {
		return line
	}
	name := w.someName()
	o := w.state().Order(w.ids[name])
	switch dice := w.IntN(100); {
	case dice < 4:
		return "place " + newName + w.cart() + w.card() + w.oneOf("", "", " as=customer:ravi")
	case dice < 5:
		return "quote " + newName + w.cart()
	case dice < 11:
		return w.fillGroup(newName)
	case dice < 19:
		longWait := w.oneOf("wait 2m", "wait 6m", "wait 25m", "wait 13h")
		return w.oneOf("tick", "tick", "tick", "tick", "lead", "wait 1s", "wait 11s", "wait 31s", longWait)
	case dice < 21:
		return w.operate()
	case dice < 23:
		return w.keepBooks()
	case o == nil:
		return "place " + name + w.card()
	case o.HasCall() && dice < 68:
		call := "provider " + name + w.somePayerWithACall(o)
		return call + w.oneOf("", "", "", "", "", " refuse=no", " reply=lost", " refund=pending", " refund=failed")
	case dice > 85 && len(o.Payments) > 0:
		return w.moveMoney(name, o, &o.Payments[w.IntN(len(o.Payments))])
	}
	seq := 1 + w.IntN(len(o.Children))
	id := fmt.Sprint(name, "-", seq)
	if w.IntN(8) == 0 {
		return w.oneOf("reject ", "cancel ", "cancel ", "release ", "undeliverable ", "accept ") + id +
			w.oneOf("", "", "", " as=operator:olga", " as=restaurant:"+o.Part(seq).RestaurantID)
	}
	if w.IntN(12) == 0 {
		return w.intervene(id, o.Child(seq))
	}
	return w.nextStep(id, o.Child(seq))
}

func (w *workload) intervene(id string, child *order.Child) string {
	if !child.State.Live() {
		return w.oneOf("note "+id+" rang them", "clear-flag "+id, "force "+id+" DELIVERED")
	}
	return "force " + id + w.oneOf(
		" ACCEPTED", " REJECTED", " COOKING", " READY", " COLLECTED", " DELIVERED", " DELIVERED", " CANCELLED",
		" CANCELLED fault=customer", " CANCELLED fault=restaurant", " FAILED_DELIVERY", " FAILED_DELIVERY fault=customer",
	)
}

// operate returns a line in which an operator changes the rules or a restaurant.
func (w *workload) operate() string {
	return w.oneOf(
		`rules {"capture":"on_delivery","deliveryFee":35}`,
		`rules {"capture":"on_accept"}`,
		`rules {"doorWaitSeconds":`+w.oneOf("1", "30")+`,"handoverCode":`+w.oneOf("true}", "false}"),
		`rules {"pricesIncludeTax":`+w.oneOf("true}", "false}"),
		fmt.Sprintf(`rules {"cancelRefundPercent":{"ACCEPTED":%d,"COOKING":%d,"READY":%d,"COLLECTED":%d}}`,
			80+w.IntN(21), w.IntN(101), w.IntN(101), w.IntN(30)),
		"reprice dosa "+w.oneOf("903", "1000"),
		"sold-out mart kulfi 20",
		"capacity cafe "+w.oneOf("0", "9"),
	)
}

var guests = []string{"ravi", "tara", "uma"}

// fillGroup mostly takes the next step towards a group's order.
func (w *workload) fillGroup(newName string) string {
	group := w.state().Group(w.groups[w.group])
	if group == nil || group.OrderID != 0 && w.IntN(3) > 0 || w.IntN(30) == 0 {
		w.group = "g" + newName
		return "group " + w.group + w.oneOf("", "", "", " deliverIn=3000")
	}
	last := group.Members[len(group.Members)-1]
	switch dice := w.IntN(12); {
	case last.Member.Number != order.Host && len(last.Lines) == 0:
		items := "items " + w.group + " " + last.Member.CustomerID + w.items()
		return items + w.oneOf("", " card=card", " card=card", " card=several", " card=whole", " card=3ds")
	case len(group.Members) == 1 || dice < 3:
		return "join " + w.group + " " + w.oneOf(guests...)
	case dice < 5:
		return "items " + w.group + " " + w.oneOf("asha", "asha", "ravi") + w.items() + w.oneOf("", " card=")
	case dice < 6:
		return fmt.Sprint("remove ", w.group, " ", 1+w.IntN(4), w.oneOf("", " as=customer:ravi"))
	default:
		return "quote-group " + newName + " " + w.group + w.extras()
	}
}

func (w *workload) somePayerWithACall(o *order.Order) string {
	for {
		if p := &o.Payments[w.IntN(len(o.Payments))]; p.Call != nil {
			return " payer=" + billOf(o, p).payer
		}
	}
}

func (w *workload) cart() string {
	return w.items() + w.extras() + w.oneOf("", "", "", "", " deliverIn=1230", " deliverIn=3000")
}

func (w *workload) extras() string {
	return w.oneOf("", " tip=7", " tip=120", " allOrNothing=true") + w.oneOf("", " coupon="+w.oneOf(couponCodes...))
}

func (w *workload) items() string {
	var cart strings.Builder
	for range 1 + w.IntN(3) {
		cart.WriteString(w.oneOf(
			" dosa/masala", " cafe/chai*2", " cafe/water cafe/chai",
			" mart/kulfi", " mart/samosa*3", " mart/samosa mart/pickle", " mart/kulfi mart/samosa",
		))
	}
	return cart.String()
}

func (w *workload) card() string {
	return w.oneOf("", "", " card=several", " card=several", " card=whole", " card=3ds", " save=true", " card=saved-card")
}

// moveMoney is what support, the provider and the customer's bank may do at any time.
func (w *workload) moveMoney(name string, o *order.Order, p *order.Payment) string {
	some := w.oneOf("", " amount=30")
	seq := 1 + w.IntN(len(o.Children))
	payer := " payer=" + billOf(o, p).payer
	refundAll := fmt.Sprintf("refund %s-%d %d", name, seq, o.OwedFor(seq)) + w.oneOf("", " chargeTo=restaurant")
	switch {
	case p.Intent.Hold == order.HoldNeedsAction:
		notice := w.oneOf("webhook ", "check ") + name
		atTheBank := "meanwhile " + name + w.oneOf(" authenticated", " authenticated", " unauthenticated")
		return w.oneOf(notice, atTheBank) + payer
	case p.Intent.Captured > 0 && w.IntN(6) == 0, p.Disputes != nil && w.IntN(2) == 0:
		return w.moveDispute(name, o, p)
	case p.Manual.ChargedBack > 0 && w.IntN(2) == 0:
		return refundAll
	case p.Standing.Debt > 0 && w.IntN(2) == 0:
		return w.oneOf("settle ", "write-off ") + name + some + payer
	case p.Standing.RefundDue > 0 && w.IntN(2) == 0:
		return "repay " + name + some + payer
	}
	members := o.Quote.Members()
	refund := fmt.Sprintf("refund %s-%d %d", name, seq, 1+w.IntN(400))
	refund += w.oneOf("", " for="+members[w.IntN(len(members))].CustomerID)
	refund += w.oneOf("", " chargeTo=restaurant")
	nearlyAll := fmt.Sprint(" amount=", p.Intent.Captured-w.Int64N(20))
	return w.oneOf(refund, refund, w.oneOf(refund, refundAll), "webhook "+name+payer, "provider "+name+" again=1-authorise",
		"meanwhile "+name+w.oneOf(" refund succeeded", " refund failed", " lapsed", " gift 40")+payer,
		"chargeback "+name+w.oneOf(some, nearlyAll, nearlyAll, " amount=7", " amount=-30")+payer)
}

// nextStep returns a line that is likely to move a child on.
func (w *workload) nextStep(id string, child *order.Child) string {
	switch {
	case child.OfferedTo != "":
		return "answer " + strings.TrimPrefix(child.OfferedTo, "blr.") + w.oneOf(" yes", " yes", " no")
	case child.NeedsCourier():
		rare := w.oneOf("cook "+id, "ready-time "+id+" readyIn=900", "reassign "+id+" to=kiran")
		return w.oneOf(w.offerTo("kiran")+id, w.offerTo("meena")+id, rare)
	case child.CourierIsAtDoor():
		return w.atTheDoor(id, child)
	case child.State == order.Collected:
		rare := w.oneOf("cancel "+id, "wait 91m")
		deliver := "deliver " + id + w.oneOf(" code="+rightCode, " code="+rightCode, " code=000000") + w.oneOf("", "", " at=elsewhere")
		return w.oneOf(deliver, deliver, w.atTheDoor(id, child), w.atTheDoor(id, child), w.oneOf("tick", rare))
	case child.Holder() != "":
		rare := w.oneOf("reassign "+id+w.oneOf("", " to=meena"), "undeliverable "+id)
		return w.oneOf("ready "+id, "collect "+id, "collect "+id, "arrive "+strings.TrimPrefix(child.Holder(), "blr."), rare)
	default:
		return "accept " + id + w.oneOf("", "", " without=2")
	}
}

// offerTo starts an offer that adds to a courier's jobs.
func (w *workload) offerTo(courier string) string {
	var held []string
	for _, job := range w.state().Courier("blr." + courier).Jobs {
		held = append(held, w.withNames(job.String())+",")
	}
	return "offer " + courier + ":" + strings.Join(held, "")
}

// windDown leaves the timers to end whatever is still going on, with a provider that works.
func (w *workload) windDown() {
	for range 3 {
		w.step("wait 25h")
		w.step("tick")
		for _, name := range w.names {
			w.bringToRest(name)
		}
	}
}

func (w *workload) bringToRest(name string) {
	id := w.ids[name]
	o := w.state().Order(id)
	if o == nil {
		return
	}
	for i := range o.Payments {
		theirs := billOf(o, &o.Payments[i])
		if held := w.provider.payments[theirs]; held != nil {
			held.endDispute()
			for i := range held.refunds {
				held.refunds[i].Status = max(held.refunds[i].Status, order.RefundSucceeded)
			}
		}
		w.step("webhook " + name + " payer=" + theirs.payer)
	}
	for calls := 0; w.state().Order(id).HasCall(); calls++ {
		w.step("provider " + name + w.somePayerWithACall(w.state().Order(id)))
		if calls > 10*len(o.Payments) {
			w.t.Fatalf("%s never comes to rest: %+v", name, w.state().Order(id).Payments)
		}
	}
}
