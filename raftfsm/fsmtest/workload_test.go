package fsmtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

var seed = flag.Uint64("seed", 1, "the seed of the random log")

// workload writes random lines for a script. Most are the next step of a live order, so
// that orders get far; the rest come at any moment, and are often refused.
type workload struct {
	*script
	*rand.Rand
}

func randomCity(t *testing.T, steps int) *workload {
	t.Logf("-seed=%d", *seed)
	w := &workload{script: newScript(t, inMemory), Rand: rand.New(rand.NewPCG(*seed, 0))}
	w.run("place first cafe/chai")
	for step := range steps {
		line := w.nextLine(fmt.Sprint("o", step))
		w.run(line + w.oneOf("", "", fmt.Sprint(" key=", w.IntN(steps)), fmt.Sprint(" request=", step)))
	}
	return w
}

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
	name := w.someName()
	o := w.state().Order(w.ids[name])
	switch dice := w.IntN(100); {
	case dice < 6:
		return w.oneOf("place ", "quote ") + newName + w.cart()
	case dice < 16:
		return w.oneOf("tick", "tick", "tick", "lead", "wait 1s", "wait 11s", "wait 31s", w.oneOf("wait 2m", "wait 6m", "wait 13h"))
	case dice < 19:
		return w.oneOf(`rules {"capture":"on_delivery","deliveryFee":35}`, `rules {"capture":"on_accept"}`,
			"reprice dosa "+w.oneOf("900", "1000"), "sold-out mart kulfi 20", "capacity cafe "+w.oneOf("0", "9"))
	case o == nil:
		return "place " + name
	case len(o.Payments) > 0 && o.Payments[0].Call != nil && dice < 70:
		return "provider " + name + w.oneOf("", "", "", "", "", " refuse=no")
	}
	seq := 1 + w.IntN(len(o.Children))
	id := fmt.Sprint(name, "-", seq)
	if w.IntN(10) == 0 {
		return w.oneOf("reject ", "cancel ", "release ", "undeliverable ", "accept ") + id + w.oneOf("", "", " as=operator:olga")
	}
	return w.nextStep(id, o.Child(seq))
}

func (w *workload) cart() string {
	var cart strings.Builder
	for range 1 + w.IntN(3) {
		cart.WriteString(w.oneOf(" dosa/masala", " cafe/chai*2", " cafe/water", " mart/kulfi", " mart/samosa*3"))
	}
	return cart.String() + w.oneOf("", " tip=7", " allOrNothing=true")
}

func (w *workload) nextStep(id string, child *order.Child) string {
	switch {
	case child.OfferedTo != "":
		return "answer " + strings.TrimPrefix(child.OfferedTo, "blr.") + w.oneOf(" yes", " yes", " no")
	case child.NeedsCourier():
		return w.oneOf("offer kiran:", "offer meena:", "cook ") + id
	case child.State == order.Collected:
		return "deliver " + id
	case child.Holder() != "":
		return w.oneOf("ready ", "collect ") + id
	default:
		return "accept " + id
	}
}

// windDown ends whatever is still going on.
func (w *workload) windDown() {
	w.run("tick")
	for _, name := range w.names {
		w.run("cancel " + name + " as=support:sam")
		for o := w.state().Order(w.ids[name]); o != nil && !o.Settled(); o = w.state().Order(o.ID()) {
			w.run("provider " + name)
		}
	}
	w.run("wait 25h")
	w.run("tick")
}
