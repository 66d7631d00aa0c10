package main

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

var support = section{tag{"Support", "Finding orders, stepping in, and shutting out."}, map[string]operation{
	"searchOrders": {
		summary: "Search the orders of every city",
		about:   "Filters combine, and an unknown parameter is an error. A page may be short or empty, so go on until `nextCursor` is null.",
		parameters: with(
			query("customerId", aString, "Keeps those in which this customer has a part."),
			query("restaurantId", aString, "Keeps those of which this restaurant has had a child."),
			query("courierId", aString, "Keeps those of which this courier has had a child."),
			query("flagged", aBoolean, "Keeps those with any flag."),
			query("flag", *refer(flags.name), "Keeps those with this flag."),
			query("stuck", aBoolean, "Keeps those that have waited too long for something."),
			query("live", aBoolean, "Keeps those that have not ended, or whose payment is still moving."),
			query("city", aString, "Asks only this city."),
			cursor, limit(api.UsualOrders, api.MostOrders), stale,
		),
		reply: api.Found[api.Order]{Orders: []api.Order{asStaffSee(acceptedOrder)}},
	},
	"addNote": {
		summary: "Write a note on an order or a child",
		about:   "Only staff see it. An order takes 200.",
		body:    api.NoteBody{Text: "The customer rang to ask for the side gate."},
		reply:   underWay("ACCEPTED", 6),
	},
	"clearFlag": {
		summary:  "Clear a flag",
		about:    "An order's id clears it on every child. A courier's own flags stay.",
		body:     api.ClearFlagBody{Flag: "kitchen_late", Reason: "five more minutes, says the kitchen"},
		reply:    underWay("COOKING", 8),
		refusals: ofState,
	},
	"force": {
		summary:  "Put a child in a state",
		about:    "It takes the step that a kitchen or courier should have, and any before it, and the money follows. It cannot go backwards, or change a child that has ended.",
		body:     api.ForceBody{State: "DELIVERED", Reason: "the courier's phone is flat"},
		reply:    acted("DELIVERED", "DELIVERED", 10),
		refusals: codes(refusal.WrongState, refusal.BelowMinimum),
	},
	"reassign": {
		summary:  "Give a child to another courier",
		about:    "It is possible from acceptance until collection.",
		body:     api.ReassignBody{CourierID: "blr.rider-23", Reason: "flat tyre"},
		reply:    underWay("COOKING", 8),
		refusals: ofState,
	},
	"getRestaurantSuspension": readAccess("restaurant"),
	"suspendRestaurant":       suspend("restaurant"),
	"revokeRestaurantTokens":  revokeTokens("restaurant"),
	"getCourierSuspension":    readAccess("courier"),
	"suspendCourier":          suspend("courier"),
	"revokeCourierTokens":     revokeTokens("courier"),
}}

func asStaffSee(o api.Order) api.Order {
	o.WaitingFor = []api.Wait{{For: "food", ChildID: childID, DueAt: minute(16)}, {For: "pickup", ChildID: childID, DueAt: minute(16)}}
	return o
}

func readAccess(party string) operation {
	return operation{summary: "Read whether a " + party + " is shut out", parameters: with(stale), reply: catalog.Access{RevokedAt: minute(-600)}}
}

func suspend(party string) operation {
	return operation{
		summary: "Suspend or reinstate a " + party,
		about:   "Whoever is suspended gets 403, and no new work. What they have in hand runs into its deadlines unless support steps in.",
		body:    api.SuspensionBody{Suspended: new(true)},
		reply:   catalog.Access{Suspended: true},
	}
}

func revokeTokens(party string) operation {
	return operation{
		summary: "Revoke a " + party + "'s tokens",
		about:   "Their streams end, and from then on a token needs an `iat` after `tokensRevokedAt`.",
		reply:   catalog.Access{RevokedAt: placedAt},
	}
}
