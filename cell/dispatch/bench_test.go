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
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

const noon logtime.Time = 1_893_499_200_000

// frozenCell has a real state machine but applies no round to it, so that every round has the same work to do.
type frozenCell struct {
	*raftfsm.FSM
	tb     testing.TB
	index  uint64
	offers int
}

func (*frozenCell) Now() logtime.Time { return noon }

func (c *frozenCell) Propose(_ context.Context, cmd command.Command) (command.Outcome, error) {
	c.offers += len(cmd.(*command.Round).Proposals)
	_, err := raftfsm.Encode(raftfsm.Request{Command: cmd})
	return command.Outcome{}, err
}

func newFrozenCell(tb testing.TB) *frozenCell {
	fsm, err := raftfsm.Open(raftfsm.Options{Log: slog.Default(), OnHalt: func(err error) { tb.Fatal(err) }})
	if err != nil {
		tb.Fatal(err)
	}
	c := &frozenCell{FSM: fsm, tb: tb}
	c.apply(raftfsm.Request{Command: &command.Lead{
		City:       state.City{ID: "c", Number: 1, Currency: "EUR"},
		FirstRules: rules.Default(),
		Terms:      order.Terms{Step: 1},
	}})
	c.apply(raftfsm.Request{Command: &command.RaiseVersion{To: state.LatestVersion}})
	return c
}

func (c *frozenCell) apply(request raftfsm.Request) command.Outcome {
	c.View(func(s *state.View) {
		request.Survey.Pricing = pricing.Read(s, request.Command, noon).Price(&request.Survey)
	})
	encoded, err := raftfsm.Encode(request)
	c.index++
	if err != nil {
		c.tb.Fatal(err)
	}
	result := c.Apply(&raft.Log{Index: c.index, Data: raftfsm.Pack(noon, [][]byte{encoded})}).([]command.Result)[0]
	if result.Err != nil {
		c.tb.Fatal(result.Err)
	}
	return result.Outcome
}

func (c *frozenCell) openKitchen(id string, at catalog.Location, prepSeconds int64) {
	profile := catalog.Profile{Name: "K", Kind: catalog.KindRestaurant, Location: at, RadiusMeters: 5000, PrepSeconds: prepSeconds}
	c.apply(raftfsm.Request{Command: &command.PutRestaurant{ID: id, Profile: profile}})
	c.apply(raftfsm.Request{Command: &command.PutMenu{RestaurantID: id, Items: []catalog.Item{{ID: "water", Name: "Water"}}}})
}

// order places an order, and has its kitchen take some actions on it.
func (c *frozenCell) order(kitchen string, door catalog.Location, actions ...order.Action) {
	cart := &order.Cart{
		Lines:   []order.CartLine{{RestaurantID: kitchen, ItemID: "water", Quantity: 1}},
		Address: order.Address{Location: door},
	}
	placed := c.apply(raftfsm.Request{
		Actor:   order.Actor{Role: order.Customer, ID: "asha"},
		Survey:  command.Survey{InCity: true, Reaches: []command.Reach{{RestaurantID: kitchen, Delivers: true}}},
		Command: &command.Place{Cart: cart},
	})
	for _, action := range actions {
		c.apply(raftfsm.Request{
			Actor:   order.Actor{Role: order.Restaurant, ID: kitchen},
			Command: &command.Act{ID: order.ChildID{Order: placed.PlacedID}, Action: action},
		})
	}
}

// crowdedCity is 30 km across.
func crowdedCity(b *testing.B, orders, couriers int) (*frozenCell, []geoindex.Position) {
	cell, random := newFrozenCell(b), rand.New(rand.NewPCG(1, 0))
	within := func(degrees float64, of catalog.Location) catalog.Location {
		return catalog.Location{Lat: of.Lat + (random.Float64()-0.5)*degrees, Lng: of.Lng + (random.Float64()-0.5)*degrees}
	}
	var kitchen string
	var at catalog.Location
	for i := range orders {
		if i%2 == 0 {
			kitchen, at = fmt.Sprint("c.k", i), within(0.27, catalog.Location{})
			cell.openKitchen(kitchen, at, random.Int64N(1200))
		}
		cell.order(kitchen, within(0.05, at), order.Accept)
	}
	positions := make([]geoindex.Position, couriers)
	for i := range positions {
		positions[i] = geoindex.Position{ID: fmt.Sprint("c.c", i), Point: geoindex.Point(within(0.27, catalog.Location{})), At: noon.Clock()}
		cell.apply(raftfsm.Request{Command: &command.PutCourier{ID: positions[i].ID, Name: "C"}})
	}
	return cell, positions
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
			waits = append(waits, time.Since(began))
			if i%10 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	})
	for b.Loop() {
		cell.offers = 0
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
