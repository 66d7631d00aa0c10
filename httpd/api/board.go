package api

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// The sizes of a page of restaurants.
const (
	UsualListings = 50
	MostListings  = 200
)

// BrowseCaching is the Cache-Control of a page of restaurants.
var BrowseCaching = fmt.Sprintf("public, max-age=%.0f", BrowseLife.Seconds())

// ListPlace is a cursor of restaurants. It holds the time that the first page was for, so that a closing between two pages shifts neither.
type ListPlace struct {
	At      logtime.Time
	Present bool // At was about now when it was first asked for
	Closed  bool
	Minutes int
	ID      string
}

func (p ListPlace) String() string {
	text := append(strconv.AppendInt(make([]byte, 0, 128), int64(p.At), 10), ' ')
	text = append(strconv.AppendBool(append(strconv.AppendBool(text, p.Present), ' '), p.Closed), ' ')
	return base64.RawURLEncoding.EncodeToString(append(append(strconv.AppendInt(text, int64(p.Minutes), 10), ' '), p.ID...))
}

// What a node serves to routers alone. None is part of the API.
const (
	// BoardPath gives a Board as gob. Its query zones is the ZonesDigest that the router has.
	BoardPath = "/board"
	// PositionsPath and OrdersPath take a batch of reports or of reads, each a token, an id and a body as MessagePack bytes.
	// They give the bytes of each answer. One that is empty must be sent again on its own.
	PositionsPath = "/batches/positions"
	OrdersPath    = "/batches/orders"
)

// Board is how all of a city's restaurants stand at one moment, from which a router can list those for any point.
type Board struct {
	At          logtime.Time
	Rules       rules.Rules
	Restaurants []Standing // by id
	ZonesDigest string
	Zones       map[string][]byte // GeoJSON by restaurant, unless the router has them
}

// Standing is a restaurant's listing but for its ETA, with what that and its reach are worked out from.
type Standing struct {
	Listing
	Location     catalog.Location
	RadiusMeters int64
	HasZone      bool
	LeadSeconds  int64 // all but the travel
}
