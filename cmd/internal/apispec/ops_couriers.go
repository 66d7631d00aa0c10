package main

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var shift = api.Shift{StartsAt: minute(-120), EndsAt: minute(360), From: new(api.At(onTheWay.Lat, onTheWay.Lng))}

var couriers = section{tag{"Couriers", "Positions, offers and deliveries."}, map[string]operation{
	"putCourier": {
		summary: "Add or replace a courier",
		body:    api.CourierBody{Name: courierName, Capacity: 4},
		reply:   api.SavedCourier{ID: courierID, CourierBody: api.CourierBody{Name: courierName, Capacity: 4}},
	},
	"getCourier": {
		summary:    "Read a courier's status, offer and jobs",
		parameters: with(stale),
		reply:      courier,
	},
	"reportPosition": {
		summary: "Report a position",
		about:   "Reporting is being online. After 30 seconds of silence a courier gets no offers.",
		body:    api.Position{Point: api.At(onTheWay.Lat, onTheWay.Lng)}, unkeyed: true,
	},
	"declareShift": {
		summary: "Declare a shift",
		about:   "It replaces the last, and `{}` means any time.",
		body:    shift, reply: shift,
	},
	"streamCourier": {
		summary: "Follow a courier's offers and jobs",
		about:   "Unnamed messages are an `Event`, and OFFERED has the `offer` while it is open. The named message `suggestion` is a `Suggested`. " + aboutReload + " " + aboutResuming,
		stream: []message{
			{"reload", nil},
			{"suggestion", api.Suggested{Suggestion: &api.Suggestion{RestaurantID: restaurantID, Name: restaurantName, Location: counter}}},
			{unnamed, api.Event{Seq: 204, Event: "OFFERED", OrderID: orderID, ChildID: &childID, At: minute(9), CourierID: courierID, OfferID: offer.OfferID, Offer: &offer}},
		},
	},
	"acceptOffer": {
		summary:  "Accept an offer",
		about:    "Its children become the courier's jobs, and their orders then show the address.",
		reply:    api.Answered{OfferID: offer.OfferID, ChildIDs: offer.ChildIDs},
		refusals: codes(refusal.OfferExpired),
	},
	"declineOffer": {
		summary:  "Decline an offer",
		about:    "It passes to another courier.",
		reply:    api.Answered{OfferID: offer.OfferID},
		refusals: codes(refusal.OfferExpired),
	},
	"collect": {
		summary:  "Collect a child",
		about:    "It implies READY, if the kitchen has not said so.",
		reply:    underWay("COLLECTED", 8),
		refusals: ofState,
	},
	"deliver": {
		summary:  "Deliver a child",
		reply:    acted("DELIVERED", "DELIVERED", 9),
		refusals: ofState,
	},
	"release": {
		summary: "Give a job back",
		about:   "It is possible until the child is collected.",
		body:    api.ActionBody{Reason: "flat tyre"}, form: reasonForm,
		reply:    underWay("COOKING", 7),
		refusals: ofState,
	},
	"undeliverable": {
		summary: "Report that a child cannot be delivered",
		about:   "Before collection it means that there is no food, and cancels the child. After it, it means that nobody is at the door.",
		body:    api.ActionBody{Reason: "nobody answers"}, form: reasonForm,
		reply:    acted("FAILED_DELIVERY", "FAILED_DELIVERY", 9),
		refusals: ofState,
	},
}}
