package fsmtest

import (
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/state"
)

const shops, linesPerShop = 2000, 5

func shopID(number int) string { return "blr.kitchen-" + strconv.Itoa(number) }

func openingRequests() []raftfsm.Request {
	var items []catalog.Item
	for i := range linesPerShop {
		items = append(items, catalog.Item{
			ID:             "item-" + strconv.Itoa(i),
			Name:           "Margherita pizza, large",
			Price:          500 + int64(i),
			TaxBasisPoints: 500,
		})
	}
	free := &command.PutCoupon{Code: "FREE", Terms: catalog.Coupon{Percent: 100}}
	requests := []raftfsm.Request{{Command: lead()}, {Command: &command.RaiseVersion{To: state.LatestVersion}}, {Command: free}}
	for i := range shops {
		requests = append(requests, raftfsm.Request{Command: putRestaurant(shopID(i), 0)})
		requests = append(requests, raftfsm.Request{Command: &command.PutMenu{RestaurantID: shopID(i), Items: items}})
	}
	return requests
}

func placementRequest(random *rand.Rand, number int) raftfsm.Request {
	cart := &order.Cart{Coupon: "FREE", Address: order.Address{Text: "12 Example Street, third floor, ring twice"}}
	survey := command.Survey{InCity: true}
	first := 2 * random.IntN(shops/2)
	for _, id := range []string{shopID(first), shopID(first + 1)} {
		survey.Reaches = append(survey.Reaches, command.Reach{RestaurantID: id, Delivers: true, Meters: 1500})
		for i := range linesPerShop {
			line := order.CartLine{RestaurantID: id, MenuVersion: 1, ItemID: "item-" + strconv.Itoa(i), Quantity: 1}
			cart.Lines = append(cart.Lines, line)
		}
	}
	customer := order.Actor{Role: order.Customer, ID: "customer-" + strconv.Itoa(random.IntN(100_000))}
	name := strconv.Itoa(number)
	cmd := &command.Place{Cart: cart, MethodID: "card"}
	return raftfsm.Request{Command: cmd, Actor: customer, Survey: survey, Key: name, RequestID: name}
}

// BenchmarkPlacement is what each replica does for an order of two children and ten lines. What only the leader
// does, pricing and encoding, is reported beside it. Give it a fixed -benchtime, such as 20000x.
func BenchmarkPlacement(b *testing.B) {
	const perEntry, entriesPerFlush = 20, 50
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(b.TempDir(), "state.db"), Log: slog.New(slog.DiscardHandler)})
	must(b, err)
	defer fsm.Close()
	var index uint64
	entryOf := func(requests []raftfsm.Request) *raft.Log {
		encoded := make([][]byte, len(requests))
		for i, request := range requests {
			fsm.View(func(s *state.View) {
				request.Survey.Pricing = pricing.Read(s, request.Command, founded).Price(&request.Survey)
			})
			encoded[i], err = raftfsm.Encode(request)
			must(b, err)
		}
		index++
		return &raft.Log{Index: index, Data: raftfsm.Pack(founded+logtime.Time(10*index), encoded)}
	}
	apply := func(entry *raft.Log) {
		for _, result := range fsm.Apply(entry).([]command.Result) {
			if result.Err != nil {
				b.Fatal(result.Err)
			}
		}
	}
	apply(entryOf(openingRequests()))
	must(b, fsm.Flush())

	random := rand.New(rand.NewPCG(1, 1))
	requests := make([]raftfsm.Request, b.N)
	for i := range requests {
		requests[i] = placementRequest(random, i)
	}
	b.ResetTimer()
	var log []*raft.Log
	for batch := range slices.Chunk(requests, perEntry) {
		log = append(log, entryOf(batch))
	}
	leading := b.Elapsed()

	b.ReportAllocs()
	b.ResetTimer()
	var flushing int64
	var logged int
	for i, entry := range log {
		apply(entry)
		logged += len(entry.Data)
		if before := b.Elapsed(); (i+1)%entriesPerFlush == 0 || i == len(log)-1 {
			must(b, fsm.Flush())
			flushing += int64(b.Elapsed() - before)
		}
	}
	b.ReportMetric(float64(flushing)/float64(b.N), "flush-ns/op")
	b.ReportMetric(float64(leading)/float64(b.N), "leader-ns/op")
	b.ReportMetric(float64(logged)/float64(b.N), "log-B/op")
}
