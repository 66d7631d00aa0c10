package refill

import (
	"net"
	"sync"
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/cell/wire"
	"tiffin/configs"
)

// servingPeer returns a member on this host that has the test city's state.
func servingPeer(t *testing.T, hasFork bool) configs.Member {
	t.Helper()
	city := citytest.New(t)
	port, err := wire.Listen(t.Context(), wire.Options{
		Listen:      "127.0.0.1:0",
		Credentials: wire.NewCredentials(nil, "pune"),
		Log:         citytest.Log,
	})
	citytest.Must(t, err)
	sender := &Sender{Replica: city.Replica, Dir: city.Dir, HasFork: func() bool { return hasFork }, Log: citytest.Log}
	var workers sync.WaitGroup
	port.Serve(wire.StateChannel, &workers, func(conn net.Conn) { sender.Send(t.Context(), conn) })
	t.Cleanup(func() {
		port.Close()
		workers.Wait()
	})
	return configs.Member{Raft: port.ListenAddr().String()}
}

func TestOnlyAPeerWithoutAForkGivesItsState(t *testing.T) {
	forked, healthy := servingPeer(t, true), servingPeer(t, false)
	state := citytest.Empty(t).Replica
	fetcher := &Fetcher{Replica: state, Credentials: wire.NewCredentials(nil, "pune"), Log: citytest.Log}
	acceptAny := func() error { return nil }

	if err := fetcher.FromAny(t.Context(), []configs.Member{forked}, acceptAny); err == nil || state.Founded() {
		t.Fatalf("fetching from a peer with a fork gave %v", err)
	}
	citytest.Must(t, fetcher.FromAny(t.Context(), []configs.Member{forked, healthy}, acceptAny))
	if !state.Founded() {
		t.Error("the state is still empty")
	}
}
