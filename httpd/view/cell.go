package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// Backlog shows how much unfinished work the city has.
func (v Viewer) Backlog() api.Backlog {
	counts := v.State.Counts()
	backlog := api.Backlog{
		LiveOrders:      counts.Orders,
		OpenQuotes:      counts.Quotes,
		WaitingChildren: counts.Waiting,
		ProviderCalls:   counts.Calls,
		OrdersSetAside:  counts.SetAside,
	}
	// A provider's outage leaves very many calls waiting. The oldest orders are enough to show how long.
	const ordersLookedAt = 1000
	looked := 0
	for o := range v.State.Outbox {
		for i := range o.Payments {
			if call := o.Payments[i].Call; call != nil {
				seconds := float64(v.Now-call.FrozenAt) / float64(logtime.Second)
				backlog.OldestProviderCallSeconds = max(backlog.OldestProviderCallSeconds, seconds)
			}
		}
		looked++
		if looked == ordersLookedAt {
			break
		}
	}
	for _, consumer := range append(v.State.Webhooks(""), v.State.Consumer(state.Kafka)) {
		if consumer != nil {
			backlog.ConsumerLagSeconds = max(backlog.ConsumerLagSeconds, v.Consumer(consumer).LagSeconds)
		}
	}
	return backlog
}
