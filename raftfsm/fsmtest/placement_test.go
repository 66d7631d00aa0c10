package fsmtest

import (
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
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
	requests := []raftfsm.Request{{Command: lead()}, {Command: free}}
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

// BenchmarkPlacement is what each replica does for an order of two children and ten lines.
// Give it a fixed -benchtime, such as 20000x.
func BenchmarkPlacement(b *testing.B) {
	const perEntry, entriesPerFlush = 20, 50
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(b.TempDir(), "state.db"), Log: slog.New(slog.DiscardHandler)})
	must(b, err)
	defer fsm.Close()
	var log []*raft.Log
	add := func(requests []raftfsm.Request) {
		encoded := make([][]byte, len(requests))
		for i, request := range requests {
			encoded[i], err = raftfsm.Encode(request)
			must(b, err)
		}
		log = append(log, &raft.Log{Index: uint64(len(log) + 1), Data: raftfsm.Pack(founded+logtime.Time(10*len(log)), encoded)})
	}
	add(openingRequests())
	random := rand.New(rand.NewPCG(1, 1))
	for placed := 0; placed < b.N; {
		var requests []raftfsm.Request
		for ; len(requests) < perEntry && placed < b.N; placed++ {
			requests = append(requests, placementRequest(random, placed))
		}
		add(requests)
	}
	b.ReportAllocs()
	var flushing int64
	for i, entry := range log {
		for _, result := range fsm.Apply(entry).([]command.Result) {
			if result.Err != nil {
				b.Fatal(result.Err)
			}
		}
		if before := b.Elapsed(); i%entriesPerFlush == 0 || i == len(log)-1 {
			must(b, fsm.Flush())
			flushing += int64(b.Elapsed() - before)
		}
		if i == 0 {
			b.ResetTimer()
			flushing = 0
		}
	}
	b.ReportMetric(float64(flushing)/float64(b.N), "flush-ns/op")
}
