package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// Shops is the reply of GET /cities/{id}/restaurants, by id.
type Shops struct {
	Restaurants []Shop  `json:"restaurants"`
	NextCursor  *string `json:"nextCursor"`
}

// Shop is a restaurant as an operator watches it. Its ETA is to its own door.
type Shop struct {
	Listing
	catalog.Location
	LiveChildren int `json:"liveChildren"` // on its tablet
}

// Fleet is the reply of GET /cities/{id}/couriers, by id.
type Fleet struct {
	Couriers   []Courier `json:"couriers"`
	NextCursor *string   `json:"nextCursor"`
}

// CityMap is the reply of GET /cities/{id}/map.
type CityMap struct {
	Couriers []Sighting   `json:"couriers"` // those online, nearest first
	Demand   []Demand     `json:"demand"`
	Since    logtime.Time `json:"since"` // from when the demand is counted
}

// Sighting is where a courier last was.
type Sighting struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	catalog.Location
}

// Demand is the orders whose doors lie in one H3 cell.
type Demand struct {
	Cell    string             `json:"cell"`
	Orders  int                `json:"orders"`
	Corners []catalog.Location `json:"corners"`
}

// Traffic is the reply of GET /cities/{id}/traffic: what one router has answered for a city since it started.
type Traffic struct {
	RouterID string   `json:"routerId"` // the counts of two replies can be subtracted only if this is the same
	Replies  uint64   `json:"replies"`
	Failures uint64   `json:"failures"` // with a status from 500
	Within   []Bucket `json:"within"`
}

// Bucket is how many replies took no more than a time.
type Bucket struct {
	Seconds float64 `json:"seconds"`
	Replies uint64  `json:"replies"`
}
