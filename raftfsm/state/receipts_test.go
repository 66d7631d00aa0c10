package state_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// BenchmarkLoadingKeys is what an unexpired key adds to a start, and to the heap.
// Give it a fixed -benchtime, such as 2000000x.
func BenchmarkLoadingKeys(b *testing.B) {
	path := filepath.Join(b.TempDir(), "state.db")
	receipt := &command.Receipt{Outcome: command.Outcome{PlacedID: order.FirstIDAt(state.SomeTime)}}
	encoded, err := receipt.MarshalMsg(nil)
	must(b, err)
	must(b, raftfsm.Load(path, func(put func(string, []byte) error) error {
		for n := range b.N {
			key := state.ReceiptKey(state.SomeTime+logtime.Time(n), state.NumberedName(n))
			if err := put("keys/"+key, encoded); err != nil {
				return err
			}
		}
		return nil
	}))
	records, err := store.OpenReadOnly(path)
	must(b, err)
	defer records.Close()
	s, err := state.Load(records)
	must(b, err)

	before := heapBytes()
	b.ResetTimer()
	s.LoadReceipts()
	b.StopTimer()
	b.ReportMetric((heapBytes()-before)/float64(b.N), "heap-B/op")
	runtime.KeepAlive(s)
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
