package api

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// The default and the largest size of a page of restaurants.
const (
	UsualListings = 50
	MostListings  = 200
)

// BrowseCaching is the Cache-Control header of a page of restaurants.
var BrowseCaching = fmt.Sprintf("public, max-age=%.0f", BrowseLife.Seconds())

// BrowseCursor is the cursor of a list of restaurants. It holds the time that the first page was for, so that a
// restaurant which closes between two pages does not shift the second.
type BrowseCursor struct {
	At      logtime.Time
	Present bool // At was about the current time when the first page was requested
	Closed  bool
	Minutes int
	ID      string
}

// String returns the fields, separated by spaces, in base64. It avoids fmt because a router calls it for most pages.
func (p BrowseCursor) String() string {
	text := make([]byte, 0, 128)
	text = append(strconv.AppendInt(text, int64(p.At), 10), ' ')
	text = append(strconv.AppendBool(text, p.Present), ' ')
	text = append(strconv.AppendBool(text, p.Closed), ' ')
	text = append(strconv.AppendInt(text, int64(p.Minutes), 10), ' ')
	text = append(text, p.ID...)
	return base64.RawURLEncoding.EncodeToString(text)
}

// The paths that a node serves only to routers. They are not part of the API.
const (
	// BoardPath returns a Board, encoded with gob. Its query parameter zones is the ZonesDigest that the router has.
	BoardPath = "/board"
	// PositionsPath takes a batch of position reports, and OrdersPath a batch of reads of orders. Each request in a
	// batch is a token, an id and a body, as MessagePack bytes. The reply has the bytes of each answer. If an answer
	// is empty, the router must send that request again by itself.
	PositionsPath = "/batches/positions"
	OrdersPath    = "/batches/orders"
)

// Board is the state of all of a city's restaurants at one moment. A router can list those for any point from it.
type Board struct {
	At          logtime.Time
	Rules       rules.Rules
	Restaurants []BoardRestaurant // in order of id
	ZonesDigest string
	Zones       map[string][]byte // GeoJSON by restaurant id; nil if the router already has these zones
}

// BoardRestaurant is a restaurant's listing without the ETA, and what a router needs to work out the ETA and the delivery area.
type BoardRestaurant struct {
	Listing
	Location     catalog.Location
	RadiusMeters int64
	HasZone      bool
	LeadSeconds  int64 // the ETA without the travel time
}
