package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

// Backlog is the work that the city has in hand.
func (v Viewer) Backlog() api.Backlog {
	counts := v.State.Counts()
	backlog := api.Backlog{LiveOrders: counts.Orders, OpenQuotes: counts.Quotes, WaitingChildren: counts.Waiting, ProviderCalls: counts.Calls}
	// In an outage there are very many, and the oldest orders' calls are as old as any.
	const ordersLookedAt = 1000
	looked := 0
	for o := range v.State.Outbox {
		for i := range o.Payments {
			if call := o.Payments[i].Call; call != nil {
				backlog.OldestProviderCallSeconds = max(backlog.OldestProviderCallSeconds, float64(v.Now-call.FrozenAt)/float64(logtime.Second))
			}
		}
		if looked++; looked == ordersLookedAt {
			break
		}
	}
	for _, consumer := range v.State.Consumers() {
		if consumer.ID.RestaurantID == "" {
			backlog.ConsumerLagSeconds = max(backlog.ConsumerLagSeconds, v.Consumer(consumer).LagSeconds)
		}
	}
	return backlog
}
