package main

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var ofDeciding = codes(refusal.AlreadyDecided, refusal.WrongState, refusal.WindowClosed)

var kitchens = section{tag{"Kitchens", "What a restaurant's tablet does with its children."}, map[string]operation{
	"listRestaurantOrders": {
		summary:    "List a restaurant's live children",
		about:      "A child appears once it has been paid for.",
		parameters: with(stale),
		reply:      api.RestaurantOrders{Orders: []api.Child{waitingChild}},
	},
	"streamRestaurant": {
		summary: "Follow a restaurant's children",
		about:   "Unnamed messages are an `Event`, and PAID has the `child` to decide on. " + aboutReload + " " + aboutResuming,
		stream: []message{
			{"reload", nil},
			{unnamed, api.Event{Seq: 912, Event: "PAID", OrderID: orderID, ChildID: &childID, State: new("PENDING_ACCEPT"), Status: "PLACED", At: placedAt.Plus(1), ETA: eta, Child: &waitingChild}},
		},
	},
	"accept": {
		summary: "Accept a child",
		about:   "It must come before the child's `acceptBy`, when silence becomes a rejection.",
		body:    api.ActionBody{ReadyAt: minute(16)}, form: acceptForm,
		reply:    underWay("ACCEPTED", 3),
		refusals: ofDeciding,
	},
	"reject": {
		summary: "Reject a child",
		about:   "The customer pays nothing for it. Once it has been accepted, cancel it instead.",
		body:    api.ActionBody{Reason: "out of batter"}, form: reasonForm,
		reply:    acted("CANCELLED", "REJECTED", 4),
		refusals: ofDeciding,
	},
	"cook": {
		summary:  "Say that cooking has begun",
		about:    "It may be skipped.",
		reply:    underWay("COOKING", 6),
		refusals: ofState,
	},
	"ready-time": {
		summary: "Revise when the food will be ready",
		about:   "The courier is sent for that time. It is for a child that is ACCEPTED or COOKING.",
		body:    api.ActionBody{ReadyAt: minute(20)}, form: readyTimeForm,
		reply:    underWay("COOKING", 7),
		refusals: ofState,
	},
	"ready": {
		summary:  "Say that the food is ready",
		reply:    underWay("READY", 7),
		refusals: ofState,
	},
}}
