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
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

const (
	stepSeconds     = 2
	historyCouriers = 2000
	// stepsPerFlush is far fewer than the live orders, so that orders reach the file out of sequence, as in a real
	// city.
	stepsPerFlush = 512
	restSeconds   = 25 * 3600 // long enough for every idempotency key to expire
)

// historyBuilder makes a state file by applying weeks of commands directly, since going through HTTP would take
// hours. Each step is one log entry, with a new order and the next actions on the orders that are under way.
type historyBuilder struct {
	*rig
	path   string
	fsm    *raftfsm.FSM
	random *mathrand.Rand
	menu   []catalog.Item
	shops  []string
	idle   []string // couriers

	now     logtime.Time
	step    int
	placed  int
	planned map[int][]plannedRequest // by step

	leavesUnanswered bool     // kitchens do nothing, so that orders stay live
	newest           order.ID // the order that was placed last
}

// plannedRequest is a request, with what to do once it has succeeded.
type plannedRequest struct {
	raftfsm.Request
	then followUp
}

// followUp runs after a request has been applied, usually to plan the next one.
type followUp func(*state.View, command.Outcome)

func newHistoryBuilder(r *rig, path string) *historyBuilder {
	const drainSeconds = 2 * 3600
	seconds := r.Histories[len(r.Histories)-1]*stepSeconds + len(r.Histories)*(drainSeconds+restSeconds)
	return newHistoryBuilderAt(r, path, logtime.Of(time.Now()).Plus(-int64(seconds)))
}

func newHistoryBuilderAt(r *rig, path string, founding logtime.Time) *historyBuilder {
	b := &historyBuilder{
		rig:     r,
		path:    path,
		now:     founding,
		planned: map[int][]plannedRequest{},
	}
	b.random = mathrand.New(mathrand.NewPCG(7, 7))
	b.menu = itemsOf(r.MenuBytes)
	plan := func(cmd command.Command) {
		b.planned[0] = append(b.planned[0], plannedRequest{Request: raftfsm.Request{Command: cmd}})
	}
	plan(&command.Lead{
		City:       state.City{ID: "blr", Number: 1, Currency: "INR"},
		FirstRules: rules.Default(),
		Terms:      order.Terms{Minimum: 50, Step: 1},
		Origin:     rand.Text(),
	})
	plan(&command.RaiseVersion{To: state.LatestVersion})
	for i := range r.Restaurants + r.Restaurants%2 {
		id := "blr.bench-shop-" + strconv.Itoa(i)
		profile := catalog.Profile{
			Name:         id,
			Kind:         catalog.KindRestaurant,
			Location:     b.somewhere(),
			RadiusMeters: radiusMeters,
			PrepSeconds:  int64(600 + i*37%900),
		}
		plan(&command.PutRestaurant{ID: id, Profile: profile})
		plan(&command.PutMenu{RestaurantID: id, Items: b.menu})
		b.shops = append(b.shops, id)
	}
	for i := range historyCouriers {
		b.idle = append(b.idle, "blr.bench-courier-"+strconv.Itoa(i))
		plan(&command.PutCourier{ID: b.idle[i], Name: "Courier " + strconv.Itoa(i)})
	}
	return b
}

// growTo adds orders until the file has that many. It leaves the file closed, with every order delivered and
// settled, and with no idempotency keys.
func (b *historyBuilder) growTo(ctx context.Context, orders int) (err error) {
	previousGCPercent := debug.SetGCPercent(800)
	defer debug.SetGCPercent(previousGCPercent)
	b.fsm, err = raftfsm.Open(raftfsm.Options{Path: b.path, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	var flushes errgroup.Group
	flushes.SetLimit(1)
	defer func() { err = errors.Join(err, flushes.Wait(), b.fsm.Flush(), b.fsm.Close()) }()
	for err == nil && (b.placed < orders || len(b.planned) > 0) {
		if b.placed < orders {
			b.place()
		}
		err = errors.Join(ctx.Err(), b.advance())
		if b.step%stepsPerFlush == 0 {
			flushes.Go(b.fsm.Flush)
		}
	}
	b.now = b.now.Plus(restSeconds)
	due := logtime.Time(1)
	for err == nil && due != 0 && due <= b.now {
		err = b.advance()
		b.fsm.View(func(s *state.View) { due, _ = s.NextTick() })
	}
	b.fsm.View(func(s *state.View) {
		if live := s.Counts().Orders; err == nil && live > 0 {
			err = fmt.Errorf("%d orders have not settled", live)
		}
	})
	return err
}

// advance applies one step, with what a leader's timers and payments would add to it.
func (b *historyBuilder) advance() (err error) {
	requests := b.planned[b.step]
	entry := &raft.Log{Type: raft.LogCommand}
	delete(b.planned, b.step)
	b.step++
	b.now = b.now.Plus(stepSeconds)
	b.fsm.View(func(s *state.View) {
		for o := range s.Outbox {
			confirm := &command.ConfirmCall{OrderID: o.ID(), Result: successfulCall(&o.Payments[0])}
			requests = append(requests, plannedRequest{Request: raftfsm.Request{Command: confirm}})
		}
		if due, _ := s.NextTick(); due != 0 && due <= b.now {
			requests = append(requests, plannedRequest{Request: raftfsm.Request{Command: &command.Tick{}}})
		}
		for i := range requests {
			survey := &requests[i].Survey
			survey.Pricing = pricing.Read(s, requests[i].Command, b.now).Price(survey)
		}
		entry.Index = s.Applied() + 1
	})
	if len(requests) == 0 {
		return nil
	}
	encoded := make([][]byte, len(requests))
	for i := range requests {
		encoded[i], err = raftfsm.Encode(requests[i].Request)
		if err != nil {
			return err
		}
	}
	entry.Data = raftfsm.Pack(b.now+logtime.Time(b.random.IntN(1000)), encoded)
	results, applied := b.fsm.Apply(entry).([]command.Result)
	if !applied {
		return fmt.Errorf("entry %d was not applied", entry.Index)
	}
	b.fsm.View(func(s *state.View) {
		for i, result := range results {
			if result.Err != nil {
				err = fmt.Errorf("%T: %w", requests[i].Command, result.Err)
			} else if requests[i].then != nil {
				requests[i].then(s, result.Outcome)
			}
		}
	})
	return err
}

// successfulCall is the result that a provider gives when it grants a payment's pending call.
func successfulCall(payment *order.Payment) order.CallResult {
	call := payment.Call
	intent := payment.Intent
	if call.Kind == order.Authorise {
		intent = order.Intent{ID: "pi_" + rand.Text(), Hold: order.HoldOpen, Authorised: call.Amount}
		return order.CallResult{Key: call.Key, Intent: intent}
	}
	intent.Captured += call.Amount
	if !call.KeepHold {
		intent.Hold = order.HoldClosed
	}
	return order.CallResult{Key: call.Key, Intent: intent}
}

// planBetween plans a command for some time between two numbers of seconds from now.
func (b *historyBuilder) planBetween(least, most int, actor order.Actor, cmd command.Command, then followUp) {
	step := b.step + (least+b.random.IntN(most-least))/stepSeconds
	request := raftfsm.Request{Command: cmd, Actor: actor}
	if act, ok := cmd.(*command.Act); ok && act.Action == order.Deliver {
		request.Survey.Whereabouts = order.AtDoor
	}
	b.planned[step] = append(b.planned[step], plannedRequest{request, then})
}

func (b *historyBuilder) somewhere() catalog.Location {
	return catalog.Location{Lat: 12.86 + b.random.Float64()/4, Lng: 77.46 + b.random.Float64()/4}
}

// place plans an order from two restaurants for the current step.
func (b *historyBuilder) place() {
	cart := &order.Cart{
		Address: order.Address{Location: b.somewhere(), Text: "12 Example Street, third floor, ring twice"},
	}
	survey := command.Survey{InCity: true}
	first := 2 * b.random.IntN(len(b.shops)/2)
	for _, id := range b.shops[first : first+2] {
		reach := command.Reach{RestaurantID: id, Delivers: true, Meters: 500 + b.random.Int64N(3000)}
		survey.Reaches = append(survey.Reaches, reach)
		for _, item := range b.random.Perm(len(b.menu))[:linesPerChild] {
			cart.Lines = append(cart.Lines, order.CartLine{
				RestaurantID: id, MenuVersion: 1, ItemID: b.menu[item].ID, Quantity: 1 + b.random.Int64N(2),
			})
		}
	}
	customer := order.Actor{Role: order.Customer, ID: "bench-customer-" + strconv.Itoa(b.random.IntN(manyCustomers))}
	request := raftfsm.Request{
		Command: &command.Place{Cart: cart, MethodID: "pm_" + rand.Text()},
		Actor:   customer,
		Survey:  survey,
		Key:     strconv.Itoa(b.placed),
	}
	b.placed++
	step := max(b.step, 1) // Step 0 publishes the menus that a cart is priced from.
	b.planned[step] = append(b.planned[step], plannedRequest{request, func(_ *state.View, outcome command.Outcome) {
		b.newest = outcome.PlacedID
		if b.leavesUnanswered {
			return
		}
		for id := range outcome.Placed.All {
			b.cook(id, order.Actor{Role: order.Restaurant, ID: outcome.Placed.Part(id.Seq).RestaurantID})
		}
	}})
}

func (b *historyBuilder) cook(id order.ChildID, kitchen order.Actor) {
	accept := &command.Act{ID: id, Action: order.Accept}
	ready := &command.Act{ID: id, Action: order.MarkReady}
	afterReady := func(s *state.View, _ command.Outcome) {
		b.carry(id, s.Order(id.Order).Child(id.Seq).Forecast.Ride)
	}
	b.planBetween(10, 120, kitchen, accept, func(s *state.View, _ command.Outcome) {
		usual := int(s.Restaurant(kitchen.ID).Profile.PrepSeconds)
		b.planBetween(usual-120, usual+120, kitchen, ready, afterReady)
	})
}

// carry plans a child's trip: the offer, its acceptance, the collection and the delivery.
func (b *historyBuilder) carry(id order.ChildID, ride order.Ride) {
	const travelSeconds = 180
	courier := order.Actor{Role: order.Courier, ID: b.idle[0]}
	b.idle = b.idle[1:]
	choice := order.Choice{
		Reason:        1,
		TravelSeconds: travelSeconds,
		Bundle:        1,
		Compared:      8,
		RunnerUp:      b.idle[b.random.IntN(len(b.idle))],
		Margin:        b.random.Int64N(200),
	}
	trip := state.Proposal{
		CourierID:     courier.ID,
		Drops:         []state.Drop{{Child: id, Ride: ride}},
		TravelSeconds: travelSeconds,
		Choice:        choice,
	}
	afterDelivery := func(*state.View, command.Outcome) { b.idle = append(b.idle, courier.ID) }
	afterCollection := func(*state.View, command.Outcome) {
		deliver := &command.Act{ID: id, Action: order.Deliver}
		b.planBetween(int(ride.Seconds)-60, int(ride.Seconds)+120, courier, deliver, afterDelivery)
	}
	afterAcceptance := func(*state.View, command.Outcome) {
		collect := &command.Act{ID: id, Action: order.Collect}
		b.planBetween(travelSeconds-60, travelSeconds+60, courier, collect, afterCollection)
	}
	afterOffer := func(s *state.View, _ command.Outcome) {
		accept := &command.AnswerOffer{OfferID: s.Courier(courier.ID).Offer.ID, Accept: true}
		b.planBetween(2, 20, courier, accept, afterAcceptance)
	}
	b.planBetween(0, 10, order.Actor{}, &command.Round{Proposals: []state.Proposal{trip}}, afterOffer)
}
