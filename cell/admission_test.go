package cell

import (
	"errors"
	"testing"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func TestAFullCityShedsNewOrdersAndServesThoseUnderWay(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		limit setting
		fits  int
	}{
		"live orders":            {func(config *configs.Node) { config.Limits.LiveOrders = 3 }, 3},
		"the provider's backlog": {func(config *configs.Node) { config.Payments.CallsPerSecond = 1 }, providerBacklogSeconds},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCell(t, 1, test.limit)
			c.provider.silent.Store(true)
			c.openKitchen()
			placed := c.placeMany(test.fits)
			_, err := c.leader().Submit(t.Context(), placement(atHome))
			refused, _ := errors.AsType[*refusal.Error](err)
			if refused == nil || !refused.Overloaded || refused.Code != refusal.Unavailable {
				t.Fatalf("one more gave %v", err)
			}
			cancel := &command.Act{ID: order.ChildID{Order: placed[0]}, Action: order.Cancel}
			c.submit(raftfsm.Request{Actor: theCustomer, Command: cancel})
		})
	}
}

func TestPollsAreNoPartOfTheProvidersBacklog(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, func(config *configs.Node) { config.Payments.EndpointCallsPerSecond = new(1) })
	c.provider.silent.Store(true)
	c.openKitchen()
	c.placeMany(providerBacklogSeconds)
	admission := c.leader().leadership.Load().admission
	if admission.checkRoomForOrder() == nil {
		t.Error("a minute's worth of the endpoint's limit left room")
	}
	admission.polls = func() int { return 1 }
	if err := admission.checkRoomForOrder(); err != nil {
		t.Errorf("with one of the calls a poll: %v", err)
	}
}
