package api

import (
	"time"

	"tiffin/raftfsm/logtime"
)

// The operation that moves a virtual clock.
var (
	StepClock = declare(Operation[Clock, Stepped]{
		Route: Route{
			Name:       "stepClock",
			Method:     post,
			Path:       "/cities/{id}/clock",
			Roles:      operators,
			City:       CityInID,
			Leader:     true,
			IgnoresKey: true,
			Timeout:    time.Minute,
			Section:    cellsSection,
			Summary:    "Step a virtual clock",
			Description: "This is for tests and replays, and a city that runs on the real clock answers 404. The reply comes " +
				"once the deadlines that are due have fired, the payment provider has answered every call, and " +
				"dispatch has run.",
		},
		ExampleRequest: Clock{Now: minute(9)},
		ExampleReply:   Stepped{Now: minute(9), Couriers: []string{exampleCourierID}},
	})
)

// Clock is the time to which a virtual clock is to move.
type Clock struct {
	// The new time. If it is absent or in the past, the time stays as it is.
	Now          logtime.Time `json:"now,omitzero"`
	SkipDispatch bool         `json:"skipDispatch,omitzero"`
}

// Stepped is the result of stepping a virtual clock.
type Stepped struct {
	Now logtime.Time `json:"now"`
	// The ids of the couriers who have a new offer or suggestion.
	Couriers []string `json:"couriers"`
}
