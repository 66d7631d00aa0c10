package replica_test

import (
	"bytes"
	"io"
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func TestARestoreWakesEveryWatcherAndCallsForANewComparison(t *testing.T) {
	var exported bytes.Buffer
	citytest.Must(t, citytest.New(t).Replica.Export(&exported))

	local := citytest.Empty(t).Replica
	local.SetCompared(true)
	topic := state.Topic{Party: order.Actor{Role: order.Customer, ID: "asha"}}
	wakes := 0
	local.Watch(topic, func() { wakes++ })
	stop := local.Watch(topic, func() { t.Error("a stopped watcher was woken") })
	stop()

	citytest.Must(t, local.Restore(io.NopCloser(&exported)))
	if wakes != 1 || local.Restores() != 1 || local.IsCompared() {
		t.Errorf("after %d restores and %d wakes, IsCompared is %t", local.Restores(), wakes, local.IsCompared())
	}
}
