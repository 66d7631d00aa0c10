package api

import "tiffin/raftfsm/logtime"

// ListActivity reads a city's trail.
var ListActivity = declare(Operation[None, Activity]{
	Route: Route{
		Name:   "listActivity",
		Method: get,
		Path:   "/cities/{id}/activity",
		Roles:  operators,
		City:   CityInID,
		Parameters: []Parameter{
			query("actor", Text, "Only what this actor did, such as `operator:olu`, or anybody with a role, such as `support`.").mayBeEmpty(),
			query("action", Text, "Only this action, such as `restaurant.pause`, or all of a kind, such as `restaurant`.").mayBeEmpty(),
			query("subject", Text, "Only changes to this subject. A restaurant's id also finds its items and webhooks.").mayBeEmpty(),
			query("from", DateTime, "Only changes at or after this time.").mayBeEmpty(),
			query("to", DateTime, "Only changes before this time.").mayBeEmpty(),
			cursor,
			limit(50, 500),
			stale,
		},
		Section: citiesSection,
		Summary: "List who changed what",
		Description: "The trail has the changes that staff and restaurants have made outside orders. A request that was refused, or " +
			"that changed nothing, leaves no entry. With a filter, a page may be short or empty although there are more. " +
			"An unknown parameter is an error.",
	},
	ExampleReply: Activity{Entries: []ActivityEntry{{
		At:      minute(0),
		Actor:   "operator:olu",
		Action:  "rules.patch",
		Subject: exampleCityID,
		Before:  map[string]any{"deliveryFee": 3000},
		After:   map[string]any{"deliveryFee": 3500},
	}}},
})

// Activity is a page of a city's trail, newest first.
type Activity struct {
	Entries    []ActivityEntry `json:"entries"`
	NextCursor *string         `json:"nextCursor"`
}

// ActivityEntry is one change.
type ActivityEntry struct {
	At logtime.Time `json:"at"`
	// The role and the subject of the token, or `system` for a restore or a recovery.
	Actor string `json:"actor"`
	// The kind of thing, a dot, and what was done. docs/activity.md lists the actions. A later release may add some.
	Action string `json:"action"`
	// The id of what was changed, or the city's for a change to the city as a whole.
	Subject string `json:"subject"`
	// The values that the change replaced. It is empty if the subject is new.
	Before map[string]any `json:"before"`
	// The values that took their place, and any details of the action. Those that stayed the same are left out of both.
	After map[string]any `json:"after"`
}
