package main

import "tiffin/raftfsm/rules"

var courierNotes = map[string]note{
	"CourierBody":          says("What an operator says of a courier."),
	"CourierBody.name":     text(200, ""),
	"CourierBody.capacity": ranging(0, rules.LargestBundle, "The children that they carry at a time. By default the rule `maxBundle`."),
	"SavedCourier":         says("A courier as they were stored."),
	"Position":             says("Where a courier is."),
	"Shift":                says("When a courier works. No pickup is planned outside it."),
	"Shift.from":           says("Where it starts."),

	"Courier":           says("A courier's status, offer and jobs."),
	"Courier.status":    oneOf(courierStatuses),
	"Courier.childIds":  says("Their jobs, in the sequence of the doors."),
	"Courier.flags":     oneOf(flags),
	"Suggested":         says("The data of a courier's named message `suggestion`."),
	"Suggestion":        says("Where an idle courier would be well placed. It binds nobody."),
	"Offer":             says("A job that a courier may accept or decline."),
	"Offer.childIds":    says("Those that it adds to their jobs."),
	"Offer.stops":       says("Those of the whole trip, in sequence."),
	"Stop":              says("The pickup, with its restaurant, or the area of one child's door."),
	"Stop.kind":         oneOf(stopKinds),
	"Stop.readyAt":      says("When the food is expected."),
	"Answered":          says("The offer that was answered."),
	"Answered.childIds": says("The courier's jobs now."),

	"ReassignBody":                       says("To whom a child goes, and why."),
	"ReassignBody.courierId":             says("Without one, the child is taken from its courier and the planner chooses."),
	"ReassignBody.reason":                text(500, ""),
	"CourierChoice":                      says("Why a child's latest courier was chosen."),
	"CourierChoice.reason":               oneOf(choiceReasons),
	"CourierChoice.travelSeconds":        says("To the restaurant."),
	"CourierChoice.runnerUpExtraSeconds": says("How much more the next best would have cost."),

	"Access":                   says("What has been withdrawn from a restaurant or courier."),
	"Access.tokensRevokedAt":   says("No token from then or before holds."),
	"SuspensionBody":           says("Whether a restaurant or courier is shut out."),
	"SuspensionBody.suspended": note{}.given(),
}
