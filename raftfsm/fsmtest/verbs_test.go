package fsmtest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// A verb turns a line into a request, from whoever would usually send it. Without a command nothing is logged.
type verb func(*script, words) raftfsm.Request

var verbs = map[string]verb{}

// declare makes a verb known to transcripts. To add one, write its function, with its syntax in the
// comment, and declare it just above.
func declare(name string, v verb) struct{} { //nolint:unparam // the result only lets it be called in a declaration
	if verbs[name] != nil {
		panic("the verb " + name + " is declared twice")
	}
	verbs[name] = v
	return struct{}{}
}

var _ = declare("wait", wait)

// wait DURATION moves the leader's clock, and fires no timer.
func wait(s *script, w words) raftfsm.Request {
	duration, err := time.ParseDuration(w.args[0])
	must(s.t, err)
	s.now += logtime.Time(duration.Milliseconds())
	return raftfsm.Request{}
}

var _ = declare("tick", tick)

func tick(*script, words) raftfsm.Request { return raftfsm.Request{Command: &command.Tick{}} }

var _ = declare("lead", newLeader)

func newLeader(s *script, _ words) raftfsm.Request {
	cmd := lead()
	cmd.Terms = s.provider.terms
	return raftfsm.Request{Command: cmd}
}

var _ = declare("rules", patchRules)

// rules JSON
func patchRules(_ *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: &command.PatchRules{Patch: []byte(strings.Join(w.args, " "))}}
}

var _ = declare("capacity", setCapacity)

// capacity RESTAURANT ORDERS
func setCapacity(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: putRestaurant("blr."+w.args[0], s.number(w.args[1]))}
}

var _ = declare("reprice", reprice)

// reprice RESTAURANT PRICE publishes the first menu with another price for its first item.
func reprice(s *script, w words) raftfsm.Request {
	id := "blr." + w.args[0]
	items := slices.Clone(menus[id])
	items[0].Price = s.number(w.args[1])
	return raftfsm.Request{Actor: operator, Command: &command.PutMenu{RestaurantID: id, Items: items}}
}

var _ = declare("sold-out", soldOut)

// sold-out RESTAURANT ITEM SECONDS
func soldOut(s *script, w words) raftfsm.Request {
	cmd := &command.SetAvailability{RestaurantID: "blr." + w.args[0], ItemID: w.args[1], Until: s.now.Plus(s.number(w.args[2]))}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

var _ = declare("quote", quote)

// quote NAME RESTAURANT/ITEM[*QUANTITY]… [tip=] [menu=VERSION] [coupon=] [allOrNothing=true] [deliverIn=SECONDS]
func quote(s *script, w words) raftfsm.Request {
	cart := cartOf(s, w)
	return raftfsm.Request{Actor: asha, Survey: surveyOf(cart), Command: &command.MakeQuote{Cart: *cart}}
}

var _ = declare("place", place)

// place NAME [card=] [save=true] takes up a quote, or a cart written as for quote.
func place(s *script, w words) raftfsm.Request {
	cmd := &command.Place{MethodID: cmp.Or(w.take("card"), "card"), SaveCard: w.take("save") == "true"}
	if len(w.args) > 1 {
		cmd.Cart = cartOf(s, w)
	} else {
		cmd.QuoteID = s.id(w.args[0]).Order
	}
	return raftfsm.Request{Actor: asha, Survey: surveyOf(cmd.Cart), Command: cmd}
}

// surveyOf gives a scheduled order 20 minutes.
func surveyOf(cart *order.Cart) command.Survey {
	survey := nearby()
	if cart != nil && cart.DeliverAt != 0 {
		survey.StartAt = cart.DeliverAt.Plus(-1200)
		survey.Slot = cart.DeliverAt - cart.DeliverAt%(1800*logtime.Second)
	}
	return survey
}

func cartOf(s *script, w words) *order.Cart {
	cart := &order.Cart{Tip: s.number(w.take("tip")), Coupon: w.take("coupon"), AllOrNothing: w.take("allOrNothing") == "true"}
	version := int(s.number(w.take("menu")))
	if seconds := s.number(w.take("deliverIn")); seconds != 0 {
		cart.DeliverAt = s.now.Plus(seconds)
	}
	for _, line := range w.args[1:] {
		restaurant, rest, _ := strings.Cut(line, "/")
		item, quantity, _ := strings.Cut(rest, "*")
		cart.Lines = append(cart.Lines, order.CartLine{
			RestaurantID: "blr." + restaurant, MenuVersion: version, ItemID: item, Quantity: s.number(cmp.Or(quantity, "1")),
		})
	}
	return cart
}

var _ = declare("offer", offer)

// offer COURIER:CHILD[,CHILD]… is one round of the planner.
func offer(s *script, w words) raftfsm.Request {
	cmd := &command.Round{}
	for _, arg := range w.args {
		courier, children, _ := strings.Cut(arg, ":")
		proposal := state.Proposal{CourierID: "blr." + courier, TravelSeconds: 60}
		for child := range strings.SplitSeq(children, ",") {
			proposal.Drops = append(proposal.Drops, state.Drop{Child: s.id(child), Ride: order.Ride{Seconds: 420}})
		}
		cmd.Proposals = append(cmd.Proposals, proposal)
	}
	return raftfsm.Request{Command: cmd}
}

var _ = declare("answer", answer)

// answer COURIER yes|no [offer=ID] answers the open offer, or the one named.
func answer(s *script, w words) raftfsm.Request {
	courier := s.state().Courier("blr." + w.args[0])
	cmd := &command.AnswerOffer{OfferID: uint64(s.number(w.take("offer"))), Accept: w.args[1] == "yes"}
	if cmd.OfferID == 0 && courier.Offer != nil {
		cmd.OfferID = courier.Offer.ID
	}
	return raftfsm.Request{Actor: order.Actor{Role: order.Courier, ID: courier.ID}, Command: cmd}
}

var _ = declare("reassign", reassign)

// reassign CHILD [to=COURIER]
func reassign(s *script, w words) raftfsm.Request {
	cmd := &command.Reassign{ID: s.id(w.args[0])}
	if to := w.take("to"); to != "" {
		cmd.CourierID = "blr." + to
	}
	return raftfsm.Request{Actor: support, Command: cmd}
}

var _ = declare("note", addNote)

// note ID TEXT…
func addNote(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: support, Command: &command.AddNote{ID: s.id(w.args[0]), Text: strings.Join(w.args[1:], " ")}}
}

var _ = declare("clear-flag", clearFlag)

// clear-flag ID [flag=]
func clearFlag(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: support, Command: &command.ClearFlag{ID: s.id(w.args[0]), Flag: w.take("flag")}}
}

var _ = declare("force", force)

// force ID STATE [fault=] [courier=]
func force(s *script, w words) raftfsm.Request {
	forcing, err := order.ParseForcing(w.args[1], w.take("fault"))
	must(s.t, err)
	cmd := &command.Force{ID: s.id(w.args[0]), Forcing: forcing, Reason: "by telephone"}
	if courier := w.take("courier"); courier != "" {
		cmd.CourierID = "blr." + courier
	}
	return raftfsm.Request{Actor: support, Survey: command.Survey{HandoverCode: rightCode}, Command: cmd}
}

var (
	_ = declare("accept", act(order.Accept, order.Restaurant))
	_ = declare("reject", act(order.Reject, order.Restaurant))
	_ = declare("cook", act(order.Cook, order.Restaurant))
	_ = declare("ready-time", act(order.Revise, order.Restaurant))
	_ = declare("ready", act(order.MarkReady, order.Restaurant))
	_ = declare("collect", withDoor(act(order.Collect, order.Courier)))
	_ = declare("deliver", withDoor(act(order.Deliver, order.Courier)))
	_ = declare("release", act(order.Release, order.Courier))
	_ = declare("undeliverable", withDoor(act(order.Undeliverable, order.Courier)))
	_ = declare("cancel", act(order.Cancel, order.Customer))
)

// act makes the verb `ACTION ID [reason=] [without=LINE,…] [readyIn=SECONDS]`, sent by whoever has a role in that child.
func act(action order.Action, role order.Role) verb {
	return func(s *script, w words) raftfsm.Request {
		id := s.id(w.args[0])
		actor := order.Actor{Role: role}
		if o, seq := s.state().Order(id.Order), max(id.Seq, 1); o != nil && seq <= len(o.Children) {
			actor.ID = map[order.Role]string{
				order.Customer:   o.Quote.CustomerID,
				order.Restaurant: o.Part(seq).RestaurantID,
				order.Courier:    cmp.Or(o.Child(seq).CourierID, couriers[0]),
			}[role]
		}
		cmd := &command.Act{ID: id, Action: action, Reason: w.take("reason")}
		if seconds := s.number(w.take("readyIn")); seconds != 0 {
			cmd.ReadyAt = s.now.Plus(seconds)
		}
		for line := range strings.FieldsFuncSeq(w.take("without"), func(r rune) bool { return r == ',' }) {
			cmd.Unavailable = append(cmd.Unavailable, int(s.number(line)))
		}
		return raftfsm.Request{Actor: actor, Command: cmd}
	}
}
