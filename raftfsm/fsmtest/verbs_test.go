package fsmtest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// A verb turns a line into a request, from whoever would usually send it. Without a command nothing is logged.
type verb func(*script, words) raftfsm.Request

var verbs = map[string]verb{
	"wait":     wait,
	"tick":     tick,
	"lead":     newLeader,
	"rules":    patchRules,
	"capacity": setCapacity,
	"reprice":  reprice,
	"sold-out": soldOut,
	"quote":    quote,
	"place":    place,
	"arrive":   arrive,
	"offer":    offer,
	"reassign": reassign,
	"answer":   answer,

	"note":       addNote,
	"clear-flag": clearFlag,
	"force":      force,

	"access":  setAccess,
	"erase":   erase,
	"archive": archive,

	"group":       openGroup,
	"join":        joinGroup,
	"items":       putItems,
	"remove":      removeMember,
	"quote-group": quoteGroup,

	"terms":      setTerms,
	"provider":   callProvider,
	"meanwhile":  meanwhile,
	"webhook":    webhook,
	"check":      check,
	"coupon":     putCoupon,
	"refund":     refund,
	"settle":     adjust(order.SettleDebt),
	"write-off":  adjust(order.WriteOffDebt),
	"repay":      adjust(order.RepayRefund),
	"chargeback": adjust(order.ChargeBack),
	"payout":     payout,

	"accept":        act(order.Accept, order.Restaurant),
	"reject":        act(order.Reject, order.Restaurant),
	"cook":          act(order.Cook, order.Restaurant),
	"ready-time":    act(order.Revise, order.Restaurant),
	"ready":         act(order.MarkReady, order.Restaurant),
	"collect":       act(order.Collect, order.Courier),
	"deliver":       act(order.Deliver, order.Courier),
	"release":       act(order.Release, order.Courier),
	"undeliverable": act(order.Undeliverable, order.Courier),
	"cancel":        act(order.Cancel, order.Customer),
}

// wait DURATION moves the leader's clock, and fires no timer.
func wait(s *script, w words) raftfsm.Request {
	duration, err := time.ParseDuration(w.args[0])
	must(s.t, err)
	s.now += logtime.Time(duration.Milliseconds())
	return raftfsm.Request{}
}

func tick(*script, words) raftfsm.Request { return raftfsm.Request{Command: &raftfsm.Tick{}} }

func newLeader(s *script, _ words) raftfsm.Request {
	command := lead()
	command.Terms = s.provider.terms
	return raftfsm.Request{Command: command}
}

// rules JSON
func patchRules(_ *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: &raftfsm.PatchRules{Patch: []byte(strings.Join(w.args, " "))}}
}

// capacity RESTAURANT ORDERS
func setCapacity(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: putRestaurant("blr."+w.args[0], s.number(w.args[1]))}
}

// reprice RESTAURANT PRICE publishes the first menu with another price for its first item.
func reprice(s *script, w words) raftfsm.Request {
	id := "blr." + w.args[0]
	items := slices.Clone(menus[id])
	items[0].Price = s.number(w.args[1])
	return raftfsm.Request{Actor: operator, Command: &raftfsm.PutMenu{RestaurantID: id, Items: items}}
}

// sold-out RESTAURANT ITEM SECONDS
func soldOut(s *script, w words) raftfsm.Request {
	command := &raftfsm.SetAvailability{RestaurantID: "blr." + w.args[0], ItemID: w.args[1], Until: s.now.Plus(s.number(w.args[2]))}
	return raftfsm.Request{Actor: operator, Command: command}
}

// quote NAME RESTAURANT/ITEM[*QUANTITY]… [tip=] [menu=VERSION] [coupon=] [allOrNothing=true] [deliverIn=SECONDS]
func quote(s *script, w words) raftfsm.Request {
	cart := cartOf(s, w)
	return raftfsm.Request{Actor: asha, Survey: surveyOf(cart), Command: &raftfsm.MakeQuote{Cart: *cart}}
}

// place NAME [card=] [save=true] takes up a quote, or a cart written as for quote.
func place(s *script, w words) raftfsm.Request {
	command := &raftfsm.Place{MethodID: cmp.Or(w.take("card"), "card"), SaveCard: w.take("save") == "true"}
	if len(w.args) > 1 {
		command.Cart = cartOf(s, w)
	} else {
		command.QuoteID = s.id(w.args[0]).Order
	}
	return raftfsm.Request{Actor: asha, Survey: surveyOf(command.Cart), Command: command}
}

// surveyOf gives a scheduled order 20 minutes.
func surveyOf(cart *order.Cart) raftfsm.Survey {
	survey := nearby()
	if cart != nil && cart.DeliverAt != 0 {
		survey.StartAt, survey.Slot = cart.DeliverAt.Plus(-1200), cart.DeliverAt-cart.DeliverAt%(1800*logtime.Second)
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

// offer COURIER:CHILD[,CHILD]… is one round of the planner.
func offer(s *script, w words) raftfsm.Request {
	command := &raftfsm.Round{}
	for _, arg := range w.args {
		courier, children, _ := strings.Cut(arg, ":")
		proposal := raftfsm.Proposal{CourierID: "blr." + courier, TravelSeconds: 60}
		for child := range strings.SplitSeq(children, ",") {
			proposal.Drops = append(proposal.Drops, raftfsm.Drop{Child: s.id(child), Ride: order.Ride{Seconds: 420}})
		}
		command.Proposals = append(command.Proposals, proposal)
	}
	return raftfsm.Request{Command: command}
}

// answer COURIER yes|no [offer=ID] answers the open offer, or the one named.
func answer(s *script, w words) raftfsm.Request {
	courier := s.state().Courier("blr." + w.args[0])
	command := &raftfsm.AnswerOffer{OfferID: uint64(s.number(w.take("offer"))), Accept: w.args[1] == "yes"}
	if command.OfferID == 0 && courier.Offer != nil {
		command.OfferID = courier.Offer.ID
	}
	return raftfsm.Request{Actor: order.Actor{Role: order.Courier, ID: courier.ID}, Command: command}
}

// reassign CHILD [to=COURIER]
func reassign(s *script, w words) raftfsm.Request {
	command := &raftfsm.Reassign{ID: s.id(w.args[0])}
	if to := w.take("to"); to != "" {
		command.CourierID = "blr." + to
	}
	return raftfsm.Request{Actor: support, Command: command}
}

// note ID TEXT…
func addNote(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: support, Command: &raftfsm.AddNote{ID: s.id(w.args[0]), Text: strings.Join(w.args[1:], " ")}}
}

// clear-flag ID [flag=]
func clearFlag(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: support, Command: &raftfsm.ClearFlag{ID: s.id(w.args[0]), Flag: w.take("flag")}}
}

// force ID STATE [fault=]
func force(s *script, w words) raftfsm.Request {
	forcing, err := order.ParseForcing(w.args[1], w.take("fault"))
	must(s.t, err)
	return raftfsm.Request{Actor: support, Command: &raftfsm.Force{ID: s.id(w.args[0]), Forcing: forcing, Reason: "by telephone"}}
}

// act makes the verb `ACTION ID [reason=] [without=LINE,…] [readyIn=SECONDS]`, sent by whoever has a role in that child.
func act(action order.Action, role order.Role) verb {
	return func(s *script, w words) raftfsm.Request {
		id, actor := s.id(w.args[0]), order.Actor{Role: role}
		if o, seq := s.state().Order(id.Order), max(id.Seq, 1); o != nil && seq <= len(o.Children) {
			actor.ID = map[order.Role]string{
				order.Customer:   o.Quote.CustomerID,
				order.Restaurant: o.Part(seq).RestaurantID,
				order.Courier:    cmp.Or(o.Child(seq).CourierID, couriers[0]),
			}[role]
		}
		command := &raftfsm.Act{ID: id, Action: action, Reason: w.take("reason")}
		if seconds := s.number(w.take("readyIn")); seconds != 0 {
			command.ReadyAt = s.now.Plus(seconds)
		}
		for line := range strings.FieldsFuncSeq(w.take("without"), func(r rune) bool { return r == ',' }) {
			command.Unavailable = append(command.Unavailable, int(s.number(line)))
		}
		return raftfsm.Request{Actor: actor, Command: command}
	}
}
