package view

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

// Archived is an order with all that removing it would take away.
func (v Viewer) Archived(o *order.Order, timezone string) api.ArchivedOrder {
	shown := api.ArchivedOrder{Order: v.Order(o), Events: v.History(o).Events, Entries: v.Entries(o).Entries, Payments: v.PaymentRecords(o), Timezone: timezone}
	for _, position := range slices.Sorted(slices.Values(slices.Concat(o.Notified, o.Offers))) {
		shown.Messages = append(shown.Messages, Message(v.State, raftfsm.FeedEntry{Position: position, Event: v.State.Event(position)}, ""))
	}
	return shown
}
