package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// crowd is more customers than a router admits and queues together.
const crowd = 5000

// BenchmarkSaturation has a crowd order as fast as a default cell allows, while a kitchen
// rejects some of the orders, one at a time. Run it with -benchtime 10m.
func BenchmarkSaturation(b *testing.B) {
	binary, err := exec.LookPath("tiffin")
	must(b, err)
	cell, err := cluster.Start(b.Context(), cluster.Options{Binary: binary, Dir: b.TempDir(), CityFiles: []string{cityFile}})
	must(b, err)
	defer func() { must(b, cell.Stop()) }()
	openShop(b, cell.Client())
	operator := cell.Client().As(order.Operator, "olu")
	// Orders cost nothing, so that the provider is not the limit, and end by themselves.
	must(b, operator.PatchRules("blr", map[string]any{"deliveryFee": 0, "acceptWindowSeconds": 20, "pauseAfterTimeouts": 0}))
	must(b, operator.Do(http.MethodPut, "/cities/blr/coupons/free", "", api.CouponBody{Percent: 100}, nil))
	firstTerm := newestTerm(b, cell)

	var placed, shed, other atomic.Int64
	var latest atomic.Pointer[string]
	ctx, stop := context.WithCancel(b.Context())
	var customers sync.WaitGroup
	for customer := range crowd {
		customers.Go(func() {
			// A pool of their own, or they would queue here and not at the router.
			tiffin := client.New(cell.Info().Router, cell.Info().JWTSecret)
			defer tiffin.Close()
			caller := tiffin.As(order.Customer, fmt.Sprint("customer-", customer))
			checkout := api.Checkout{Cart: dosaCart()}
			checkout.Coupon = "free"
			for n := 0; ctx.Err() == nil; n++ {
				o, err := caller.Place(strconv.Itoa(n), checkout)
				switch {
				case err == nil:
					placed.Add(1)
					latest.Store(&o.OrderID)
				case client.CodeOf(err) == refusal.Unavailable:
					shed.Add(1)
					time.Sleep(time.Second) // as Retry-After asks
				default:
					other.Add(1)
				}
			}
		})
	}
	kitchen := cell.Client().As(order.Restaurant, shopID)
	var waits []time.Duration
	var heap float64
	for b.Loop() {
		time.Sleep(50 * time.Millisecond)
		if id := latest.Swap(nil); id != nil {
			began := time.Now()
			if _, err := kitchen.Act(*id, order.Reject, api.ActionBody{}); err != nil {
				b.Errorf("an order under way was refused: %v", err)
			}
			waits = append(waits, time.Since(began))
			if len(waits)%50 == 1 {
				heap = max(heap, largestHeap(b, cell))
			}
		}
	}
	stop()
	customers.Wait()

	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(placed.Load())/b.Elapsed().Seconds(), "placed/s")
	b.ReportMetric(float64(shed.Load())/b.Elapsed().Seconds(), "shed/s")
	b.ReportMetric(float64(other.Load()), "other-errors")
	b.ReportMetric(float64(newestTerm(b, cell)-firstTerm), "elections")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "under-way-p50-ms")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "under-way-p99-ms")
	b.ReportMetric(heap/(1<<20), "peak-heap-MiB")
}

func newestTerm(b *testing.B, cell *cluster.Cluster) (term uint64) {
	for _, node := range cell.Info().Nodes {
		status, err := cell.Status(node.ID)
		must(b, err)
		term = max(term, status.Term)
	}
	return term
}

var heapInUse = regexp.MustCompile(`(?m)^go_memstats_heap_inuse_bytes (.*)$`)

func largestHeap(b *testing.B, cell *cluster.Cluster) (largest float64) {
	for _, node := range cell.Info().Nodes {
		reply, err := http.Get(node.URL + "/metrics")
		must(b, err)
		text, err := io.ReadAll(reply.Body)
		must(b, err)
		must(b, reply.Body.Close())
		bytes, err := strconv.ParseFloat(string(heapInUse.FindSubmatch(text)[1]), 64)
		must(b, err)
		largest = max(largest, bytes)
	}
	return largest
}
