package view

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// Archived returns an order with everything that archiving removes from the cell.
func (v Viewer) Archived(o *order.Order, timezone string) api.ArchivedOrder {
	history := v.History(o)
	shown := api.ArchivedOrder{
		Order:    v.Order(o),
		Events:   history.Events,
		Offers:   history.Offers,
		Entries:  v.Entries(o).Entries,
		Payments: v.PaymentRecords(o),
		Timezone: timezone,
	}
	positions := slices.Concat(o.Notified, o.Offers)
	slices.Sort(positions)
	for _, position := range positions {
		entry := state.FeedEntry{Position: position, Event: v.State.Event(position)}
		shown.Messages = append(shown.Messages, Message(v.State, v.Money, entry, ""))
	}
	return shown
}
