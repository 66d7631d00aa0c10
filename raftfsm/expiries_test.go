package raftfsm

import (
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

const someTime logtime.Time = 1_893_456_000_000

func numberedName(n int) digest { return digestOf([]byte(strconv.Itoa(n))) }

func TestTheIndexFindsReceiptsThatAreMonthsApart(t *testing.T) {
	const count = 100_000 // so that lists are shared
	var index receiptIndex
	expiryOf := func(n int) logtime.Time { return someTime.Plus(int64(n/2) * 300) }
	for n := range count {
		index.add(expiryOf(n), numberedName(n))
	}
	for n := range count {
		n ^= 1 // those of one moment leave in another order than they came
		if !slices.Contains(slices.Collect(index.expiries(numberedName(n))), expiryOf(n)) {
			t.Fatalf("receipt %d is not found", n)
		}
		index.remove(expiryOf(n), numberedName(n))
	}
	if len(index.lists) > 0 {
		t.Errorf("%d lists are left", len(index.lists))
	}
}

// BenchmarkLoadingKeys is what an unexpired key adds to a start, and to the heap. Give it a fixed -benchtime, such as 2000000x.
func BenchmarkLoadingKeys(b *testing.B) {
	path := filepath.Join(b.TempDir(), "state.db")
	encoded, _ := (&receipt{Outcome: Outcome{PlacedID: order.FirstIDAt(someTime)}}).MarshalMsg(nil)
	err := Load(path, func(put func(string, []byte) error) (err error) {
		for n := 0; n < b.N && err == nil; n++ {
			err = put("keys/"+receiptKey(someTime+logtime.Time(n), numberedName(n)), encoded)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	records, err := store.OpenReadOnly(path)
	if err != nil {
		b.Fatal(err)
	}
	defer records.Close()
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	state, before := &State{store: records}, heap()
	b.ResetTimer()
	state.loadReceipts()
	b.StopTimer()
	b.ReportMetric((heap()-before)/float64(b.N), "heap-B/op")
	runtime.KeepAlive(state)
}
