package dispatch

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

const noon logtime.Time = 1_893_499_200_000

// frozenCell has a real state machine, and applies no round to it, so that each meets the same work.
type frozenCell struct {
	*raftfsm.FSM
	offers int
}

func (*frozenCell) Now() logtime.Time { return noon }

func (c *frozenCell) Propose(_ context.Context, command raftfsm.Command) (raftfsm.Outcome, error) {
	c.offers = len(command.(*raftfsm.Round).Proposals)
	_, err := raftfsm.Encode(raftfsm.Request{Command: command})
	return raftfsm.Outcome{}, err
}

// crowdedCity is 30 km across.
func crowdedCity(b *testing.B, orders, couriers int) (*frozenCell, []geoindex.Position) {
	fsm, err := raftfsm.Open(raftfsm.Options{Log: slog.Default(), OnChange: func(raftfsm.Changes) {}, OnHalt: func(err error) { b.Fatal(err) }})
	if err != nil {
		b.Fatal(err)
	}
	var index uint64
	apply := func(request raftfsm.Request) raftfsm.Outcome {
		encoded, err := raftfsm.Encode(request)
		if index++; err != nil {
			b.Fatal(err)
		}
		result := fsm.Apply(&raft.Log{Index: index, Data: raftfsm.Pack(noon, [][]byte{encoded})}).([]raftfsm.Result)[0]
		if result.Err != nil {
			b.Fatal(result.Err)
		}
		return result.Outcome
	}
	random := rand.New(rand.NewPCG(1, 0))
	within := func(degrees float64, of catalog.Location) catalog.Location {
		return catalog.Location{Lat: of.Lat + (random.Float64()-0.5)*degrees, Lng: of.Lng + (random.Float64()-0.5)*degrees}
	}
	apply(raftfsm.Request{Command: &raftfsm.Lead{City: raftfsm.City{ID: "c", Number: 1, Currency: "EUR"}, FirstRules: rules.Default(), Terms: order.Terms{Step: 1}}})
	var kitchen raftfsm.PutRestaurant
	for i := range orders {
		if i%2 == 0 {
			profile := catalog.Profile{Name: "K", Kind: catalog.KindRestaurant, Location: within(0.27, catalog.Location{}), RadiusMeters: 5000, PrepSeconds: random.Int64N(1200)}
			kitchen = raftfsm.PutRestaurant{ID: fmt.Sprint("c.k", i), Profile: profile}
			apply(raftfsm.Request{Command: &kitchen})
			apply(raftfsm.Request{Command: &raftfsm.PutMenu{RestaurantID: kitchen.ID, Items: []catalog.Item{{ID: "water", Name: "Water"}}}})
		}
		cart := &order.Cart{Lines: []order.CartLine{{RestaurantID: kitchen.ID, ItemID: "water", Quantity: 1}}, Address: order.Address{Location: within(0.05, kitchen.Profile.Location)}}
		survey := raftfsm.Survey{InCity: true, Reaches: []raftfsm.Reach{{RestaurantID: kitchen.ID, Delivers: true}}}
		placed := apply(raftfsm.Request{Actor: order.Actor{Role: order.Customer, ID: "asha"}, Survey: survey, Command: &raftfsm.Place{Cart: cart}})
		apply(raftfsm.Request{Actor: order.Actor{Role: order.Restaurant, ID: kitchen.ID}, Command: &raftfsm.Act{ID: order.ChildID{Order: placed.PlacedID}, Action: order.Accept}})
	}
	positions := make([]geoindex.Position, couriers)
	for i := range positions {
		positions[i] = geoindex.Position{ID: fmt.Sprint("c.c", i), Point: geoindex.Point(within(0.27, catalog.Location{})), At: noon.Clock()}
		apply(raftfsm.Request{Command: &raftfsm.PutCourier{ID: positions[i].ID, Name: "C"}})
	}
	return &frozenCell{FSM: fsm}, positions
}

// BenchmarkRound plans from nothing, as a new leader does, while each courier reports every two seconds.
func BenchmarkRound(b *testing.B) {
	cell, positions := crowdedCity(b, 2000, 20_000)
	index := geoindex.NewIndex(time.Minute)
	for _, position := range positions {
		index.Report(position)
	}
	var done atomic.Bool
	var reporter sync.WaitGroup
	var waits []time.Duration
	reporter.Go(func() {
		for i := 0; !done.Load(); i++ {
			began := time.Now()
			index.Report(positions[i%len(positions)])
			if waits = append(waits, time.Since(began)); i%10 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	})
	for b.Loop() {
		if _, err := New(cell, index, nil, slog.Default()).Round(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	done.Store(true)
	reporter.Wait()
	slices.Sort(waits)
	b.ReportMetric(float64(cell.offers), "offers")
	b.ReportMetric(float64(waits[len(waits)*999/1000].Microseconds()), "µs/report-p99.9")
}
