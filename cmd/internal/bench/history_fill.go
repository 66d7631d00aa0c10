package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/hashicorp/raft"
	"golang.org/x/sync/errgroup"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

const (
	beatSeconds  = 2
	pastCouriers = 2000
	// Far fewer than are live, so that orders reach the file out of sequence, as they do in a city.
	beatsPerFlush = 512
	restSeconds   = 25 * 3600 // in which every key expires
)

// past makes a state file by applying weeks of commands, since HTTP would take hours. Each
// beat is one log entry, with a new order and the next steps of those that are under way.
type past struct {
	*rig
	path   string
	fsm    *raftfsm.FSM
	random *mathrand.Rand
	menu   []catalog.Item
	shops  []string
	idle   []string // couriers

	now          logtime.Time
	beat, placed int
	agenda       map[int][]deed // by beat
}

// deed is a request, and what follows from its success.
type deed struct {
	raftfsm.Request
	then func(*raftfsm.State, raftfsm.Outcome)
}

func newPast(r *rig, path string) *past {
	const drainSeconds = 2 * 3600
	p := &past{rig: r, path: path, random: mathrand.New(mathrand.NewPCG(7, 7)), menu: itemsOf(r.MenuBytes), agenda: map[int][]deed{}}
	p.now = logtime.Of(time.Now()).Plus(-int64(r.Histories[len(r.Histories)-1]*beatSeconds + len(r.Histories)*(drainSeconds+restSeconds)))
	plan := func(command raftfsm.Command) {
		p.agenda[0] = append(p.agenda[0], deed{Request: raftfsm.Request{Command: command}})
	}
	plan(&raftfsm.Lead{City: raftfsm.City{ID: "blr", Number: 1, Currency: "INR"}, FirstRules: rules.Default(), Terms: order.Terms{Minimum: 50, Step: 1}, Origin: rand.Text()})
	for i := range r.Restaurants + r.Restaurants%2 {
		id := "blr.bench-shop-" + strconv.Itoa(i)
		profile := catalog.Profile{Name: id, Kind: catalog.KindRestaurant, Location: p.somewhere(), RadiusMeters: radiusMeters, PrepSeconds: int64(600 + i*37%900)}
		plan(&raftfsm.PutRestaurant{ID: id, Profile: profile})
		plan(&raftfsm.PutMenu{RestaurantID: id, Items: p.menu})
		p.shops = append(p.shops, id)
	}
	for i := range pastCouriers {
		p.idle = append(p.idle, "blr.bench-courier-"+strconv.Itoa(i))
		plan(&raftfsm.PutCourier{ID: p.idle[i], Name: "Courier " + strconv.Itoa(i)})
	}
	return p
}

// growTo leaves the file closed, with that many orders, all delivered and settled, and with no keys.
func (p *past) growTo(ctx context.Context, orders int) (err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	if p.fsm, err = raftfsm.Open(raftfsm.Options{Path: p.path, Log: slog.New(slog.DiscardHandler)}); err != nil {
		return err
	}
	var flushes errgroup.Group
	flushes.SetLimit(1)
	defer func() { err = errors.Join(err, flushes.Wait(), p.fsm.Flush(), p.fsm.Close()) }()
	for err == nil && (p.placed < orders || len(p.agenda) > 0) {
		if p.placed < orders {
			p.place()
		}
		if err = errors.Join(ctx.Err(), p.advance()); p.beat%beatsPerFlush == 0 {
			flushes.Go(p.fsm.Flush)
		}
	}
	p.now = p.now.Plus(restSeconds)
	for due := logtime.Time(1); err == nil && due != 0 && due <= p.now; {
		err = p.advance()
		p.fsm.View(func(s *raftfsm.State) { due, _ = s.NextTick() })
	}
	p.fsm.View(func(s *raftfsm.State) {
		if live := s.Counts().Orders; err == nil && live > 0 {
			err = fmt.Errorf("%d orders have not settled", live)
		}
	})
	return err
}

// advance applies one beat, with what a leader's timers and payments would add to it.
func (p *past) advance() (err error) {
	deeds, entry := p.agenda[p.beat], &raft.Log{Type: raft.LogCommand}
	delete(p.agenda, p.beat)
	p.beat, p.now = p.beat+1, p.now.Plus(beatSeconds)
	p.fsm.View(func(s *raftfsm.State) {
		for o := range s.Outbox {
			deeds = append(deeds, deed{Request: raftfsm.Request{Command: &raftfsm.ConfirmCall{OrderID: o.ID(), Result: granted(&o.Payments[0])}}})
		}
		if due, _ := s.NextTick(); due != 0 && due <= p.now {
			deeds = append(deeds, deed{Request: raftfsm.Request{Command: &raftfsm.Tick{}}})
		}
		entry.Index = s.Applied() + 1
	})
	if len(deeds) == 0 {
		return nil
	}
	encoded := make([][]byte, len(deeds))
	for i := range deeds {
		if encoded[i], err = raftfsm.Encode(deeds[i].Request); err != nil {
			return err
		}
	}
	entry.Data = raftfsm.Pack(p.now+logtime.Time(p.random.IntN(1000)), encoded)
	results, applied := p.fsm.Apply(entry).([]raftfsm.Result)
	if !applied {
		return fmt.Errorf("entry %d was not applied", entry.Index)
	}
	p.fsm.View(func(s *raftfsm.State) {
		for i, result := range results {
			if result.Err != nil {
				err = fmt.Errorf("%T: %w", deeds[i].Command, result.Err)
			} else if deeds[i].then != nil {
				deeds[i].then(s, result.Outcome)
			}
		}
	})
	return err
}

func granted(payment *order.Payment) order.CallResult {
	call, intent := payment.Call, payment.Intent
	if call.Kind == order.Authorise {
		intent = order.Intent{ID: "pi_" + rand.Text(), Hold: order.HoldOpen, Authorised: call.Amount}
	} else if intent.Captured += call.Amount; !call.KeepHold {
		intent.Hold = order.HoldClosed
	}
	return order.CallResult{Key: call.Key, Intent: intent}
}

// within plans a command for some time between two numbers of seconds from now.
func (p *past) within(least, most int, actor order.Actor, command raftfsm.Command, then func(*raftfsm.State, raftfsm.Outcome)) {
	beat := p.beat + (least+p.random.IntN(most-least))/beatSeconds
	p.agenda[beat] = append(p.agenda[beat], deed{raftfsm.Request{Command: command, Actor: actor}, then})
}

func (p *past) somewhere() catalog.Location {
	return catalog.Location{Lat: 12.86 + p.random.Float64()/4, Lng: 77.46 + p.random.Float64()/4}
}

func (p *past) place() {
	cart := &order.Cart{Address: order.Address{Location: p.somewhere(), Text: "12 Example Street, third floor, ring twice"}}
	survey, first := raftfsm.Survey{InCity: true}, 2*p.random.IntN(len(p.shops)/2)
	for _, id := range p.shops[first : first+2] {
		survey.Reaches = append(survey.Reaches, raftfsm.Reach{RestaurantID: id, Delivers: true, Meters: 500 + p.random.Int64N(3000)})
		for _, item := range p.random.Perm(len(p.menu))[:linesPerChild] {
			cart.Lines = append(cart.Lines, order.CartLine{RestaurantID: id, MenuVersion: 1, ItemID: p.menu[item].ID, Quantity: 1 + p.random.Int64N(2)})
		}
	}
	customer := order.Actor{Role: order.Customer, ID: "bench-customer-" + strconv.Itoa(p.random.IntN(manyCustomers))}
	request := raftfsm.Request{Command: &raftfsm.Place{Cart: cart, MethodID: "pm_" + rand.Text()}, Actor: customer, Survey: survey, Key: strconv.Itoa(p.placed)}
	p.placed++
	p.agenda[p.beat] = append(p.agenda[p.beat], deed{request, func(_ *raftfsm.State, outcome raftfsm.Outcome) {
		for id := range outcome.Placed.All {
			p.cook(id, order.Actor{Role: order.Restaurant, ID: outcome.Placed.Part(id.Seq).RestaurantID})
		}
	}})
}

func (p *past) cook(id order.ChildID, kitchen order.Actor) {
	p.within(10, 120, kitchen, &raftfsm.Act{ID: id, Action: order.Accept}, func(s *raftfsm.State, _ raftfsm.Outcome) {
		usual := int(s.Restaurant(kitchen.ID).Profile.PrepSeconds)
		p.within(usual-120, usual+120, kitchen, &raftfsm.Act{ID: id, Action: order.MarkReady}, func(s *raftfsm.State, _ raftfsm.Outcome) {
			p.carry(id, s.Order(id.Order).Child(id.Seq).Forecast.Ride)
		})
	})
}

func (p *past) carry(id order.ChildID, ride order.Ride) {
	const travelSeconds = 180
	courier := order.Actor{Role: order.Courier, ID: p.idle[0]}
	p.idle = p.idle[1:]
	choice := order.Choice{Reason: 1, TravelSeconds: travelSeconds, Bundle: 1, Compared: 8, RunnerUp: p.idle[p.random.IntN(len(p.idle))], Margin: p.random.Int64N(200)}
	trip := raftfsm.Proposal{CourierID: courier.ID, Drops: []raftfsm.Drop{{Child: id, Ride: ride}}, TravelSeconds: travelSeconds, Choice: choice}
	deliver := func(*raftfsm.State, raftfsm.Outcome) {
		p.within(int(ride.Seconds)-60, int(ride.Seconds)+120, courier, &raftfsm.Act{ID: id, Action: order.Deliver}, func(*raftfsm.State, raftfsm.Outcome) {
			p.idle = append(p.idle, courier.ID)
		})
	}
	p.within(0, 10, order.Actor{}, &raftfsm.Round{Proposals: []raftfsm.Proposal{trip}}, func(s *raftfsm.State, _ raftfsm.Outcome) {
		p.within(2, 20, courier, &raftfsm.AnswerOffer{OfferID: s.Courier(courier.ID).Offer.ID, Accept: true}, func(*raftfsm.State, raftfsm.Outcome) {
			p.within(travelSeconds-60, travelSeconds+60, courier, &raftfsm.Act{ID: id, Action: order.Collect}, deliver)
		})
	})
}
