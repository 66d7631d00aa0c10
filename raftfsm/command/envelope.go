package command

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// Envelope follows each command in the log, with everything else that its apply may know.
type Envelope struct {
	Actor  order.Actor `msg:"1"`
	Survey Survey      `msg:"2"`

	// These name the request's receipt. Each is zero if the request had no such name.
	Key       Hash `msg:"3"`
	RequestID Hash `msg:"4"`

	Fingerprint Hash   `msg:"5"`           // of the command alone, since a repeat may come with another survey
	Trace       string `msg:"6,omitempty"` // the request id in plain text, for each replica's log
}

// Hash is a truncated SHA-256.
type Hash [16]byte

// Survey is what the leader measured for a command before it logged it. Geometry rests on floating point,
// local time on a host's zone files, and surge on couriers' positions, so an apply is given the results.
type Survey struct {
	InCity  bool    `msg:"1,omitempty"`
	Reaches []Reach `msg:"2"`

	// For a scheduled order: when it must start, and when its slot starts and ends.
	StartAt logtime.Time `msg:"3,omitempty"`
	Slot    logtime.Time `msg:"4,omitempty"`
	SlotEnd logtime.Time `msg:"12,omitempty"`

	Invitation     string       `msg:"5,omitempty"` // random, for a group that needs a new one
	CourierSeconds int64        `msg:"6,omitempty"` // to the restaurant, for a courier whom support has named
	WallClock      logtime.Time `msg:"7,omitempty"` // the clock by which tokens are dated
	Feed           *FeedSurvey  `msg:"8,omitempty"` // for removing what has been archived

	Pricing *Pricing `msg:"9,omitempty"` // of a cart, from version 2 on

	Whereabouts  order.Whereabouts `msg:"10,omitempty"` // of a courier who reports what happened at a door
	HandoverCode string            `msg:"11,omitempty"` // random, for a child that is being collected
}

// Reach is whether and how one restaurant can serve an address, at the order's time.
type Reach struct {
	RestaurantID string `msg:"1"`
	Delivers     bool   `msg:"2"`
	Meters       int64  `msg:"3"`
	Closed       bool   `msg:"4,omitempty"`
	SurgePercent int64  `msg:"5,omitempty"`
	RoadSeconds  int64  `msg:"6,omitempty"` // if the maps provider has answered
	Shortage     int64  `msg:"7,omitempty"` // of couriers, as in order.Forecast
}

// Reach returns nil for a restaurant that was not surveyed.
func (s *Survey) Reach(restaurantID string) *Reach {
	for i := range s.Reaches {
		if s.Reaches[i].RestaurantID == restaurantID {
			return &s.Reaches[i]
		}
	}
	return nil
}
