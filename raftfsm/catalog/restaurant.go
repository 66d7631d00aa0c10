// Package catalog holds what a city sells: restaurants, warehouses and their menus.
package catalog

import (
	"slices"
	"strings"

	"tiffin/raftfsm/hours"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

//go:generate go tool msgp -io=false -tests=false -file . -o codec_gen.go
//msgp:replace logtime.Time with:int64

// The kinds of seller. Both go through the same order states.
const (
	KindRestaurant = "restaurant"
	KindWarehouse  = "warehouse"
)

// Location is a place, in degrees.
//
// The state machine stores it and never computes with it.
type Location struct {
	Lat float64 `json:"lat" msg:"1" jsonschema:"minimum=-90,maximum=90"`
	Lng float64 `json:"lng" msg:"2" jsonschema:"minimum=-180,maximum=180"`
}

// Check refuses a point that is not on Earth. prefix goes before the field names "lat" and "lng".
func (l Location) Check(c *refusal.Checker, prefix string) {
	// Written so that NaN fails too.
	if !(l.Lat >= -90 && l.Lat <= 90) {
		c.Fail(prefix+"lat", "must be from -90 to 90, not %v", l.Lat)
	}
	if !(l.Lng >= -180 && l.Lng <= 180) {
		c.Fail(prefix+"lng", "must be from -180 to 180, not %v", l.Lng)
	}
}

// Profile is what an operator says about a restaurant.
type Profile struct {
	Name            string   `msg:"1"`
	Kind            string   `msg:"2"`
	Location        Location `msg:"3"`
	RadiusMeters    int64    `msg:"4"`
	Zone            []byte   `msg:"5,omitempty"` // GeoJSON; replaces the radius
	PrepSeconds     int64    `msg:"6"`
	MaxActiveOrders int64    `msg:"7,omitempty"` // 0: no cap
	Hours           string   `msg:"8,omitempty"` // OpenStreetMap opening_hours; empty: 24/7
	Thresholds      `msg:"9"`
	ImageURL        string `msg:"10,omitempty"`
}

// Thresholds are a restaurant's own limits. A limit of 0 takes its default.
type Thresholds struct {
	// The least that the restaurant's part of a cart may cost.
	MinimumOrder int64 `json:"minimumOrder,omitzero" msg:"1,omitempty" jsonschema:"minimum=0,maximum=999999999999999"`
	// How many scheduled orders the restaurant takes in one slot. The default is `maxActiveOrders`.
	SlotCapacity int64 `json:"slotCapacity,omitzero" msg:"2,omitempty"`
	// The restaurant is busy when it has more than this many children to cook. The default is the city's rule.
	BusyAboveOrders int64 `json:"busyAboveOrders,omitzero" msg:"3,omitempty"`
	// The restaurant is busy once a child has been accepted for this long. The default is twice `prepSeconds`.
	BusyAboveSeconds int64 `json:"busyAboveSeconds,omitzero" msg:"4,omitempty"`
}

// Check refuses a profile that cannot be stored.
func (p *Profile) Check() error {
	var c refusal.Checker
	c.Name("name", p.Name, 200)
	if p.Kind != KindRestaurant && p.Kind != KindWarehouse {
		c.Fail("kind", "must be %s or %s", KindRestaurant, KindWarehouse)
	}
	checkImageURL(&c, p.ImageURL)
	p.Location.Check(&c, "")
	c.Range("radiusMeters", p.RadiusMeters, 1, 1_000_000)
	if _, err := hours.Parse(p.Hours); err != nil {
		c.Fail("hours", "%v", err)
	}
	c.Range("prepSeconds", p.PrepSeconds, 0, 24*3600)
	c.Range("maxActiveOrders", p.MaxActiveOrders, 0, 1_000_000)
	c.AmountRange("minimumOrder", p.MinimumOrder, 0, money.Max)
	c.Range("slotCapacity", p.SlotCapacity, 0, 1_000_000)
	c.Range("busyAboveOrders", p.BusyAboveOrders, 0, 1000)
	c.Range("busyAboveSeconds", p.BusyAboveSeconds, 0, 24*3600)
	return c.Err()
}

// Restaurant is a seller and the state of its menu.
type Restaurant struct {
	ID          string    `msg:"1"`
	Profile     Profile   `msg:"2"`
	MenuVersion int       `msg:"3"` // 0 until the first menu
	SoldOut     []SoldOut `msg:"4"`
	Pause       Pause     `msg:"5"`
	Timeouts    int64     `msg:"6,omitempty"` // children in a row that it has left unanswered
	Access      Access    `msg:"7,omitempty"`
}

// Access is what has been withdrawn from a restaurant or courier.
type Access struct {
	Suspended bool `json:"suspended" msg:"1,omitempty"`
	// Tokens that were issued at or before this time are refused.
	RevokedAt logtime.Time `json:"tokensRevokedAt,omitzero" msg:"2,omitempty"`
	// True if an operator has retired them.
	Retired bool `json:"retired,omitzero" msg:"3,omitempty"`
}

// GetsWork tells whether a restaurant may be given new orders, or a courier new jobs.
func (a Access) GetsWork() bool { return !a.Suspended && !a.Retired }

// Pause says whether new orders are stopped.
type Pause struct {
	Paused bool `json:"paused" msg:"1,omitempty"`
	// When the pause ends by itself. Without this, it lasts until it is lifted.
	Until logtime.Time `json:"until,omitzero" msg:"2,omitempty"`
	// True if the restaurant was paused because it let too many orders time out.
	Automatic bool `json:"automatic,omitzero" msg:"3,omitempty"`
}

// HoldsAt tells whether the pause is in force at a time.
func (p Pause) HoldsAt(at logtime.Time) bool { return p.Paused && (p.Until == 0 || at < p.Until) }

// SoldOut marks an item as unavailable.
type SoldOut struct {
	ItemID string       `msg:"1"`
	Until  logtime.Time `msg:"2"` // 0: until it is marked available
}

func (s SoldOut) holds(now logtime.Time) bool { return s.Until == 0 || now < s.Until }

// Unavailable lists the items that cannot be ordered at a time, in order of id.
func (r *Restaurant) Unavailable(now logtime.Time) []string {
	var items []string
	for _, mark := range r.SoldOut {
		if mark.holds(now) {
			items = append(items, mark.ItemID)
		}
	}
	return items
}

// IsSoldOut tells whether an item cannot be ordered at a time.
func (r *Restaurant) IsSoldOut(itemID string, now logtime.Time) bool {
	i, found := r.findMark(itemID)
	return found && r.SoldOut[i].holds(now)
}

// WithAvailability returns a copy in which one item is available, or sold out until a time.
func (r Restaurant) WithAvailability(itemID string, available bool, until logtime.Time) *Restaurant {
	i, found := r.findMark(itemID)
	r.SoldOut = slices.Clone(r.SoldOut)
	if found {
		r.SoldOut = slices.Delete(r.SoldOut, i, i+1)
	}
	if !available {
		r.SoldOut = slices.Insert(r.SoldOut, i, SoldOut{ItemID: itemID, Until: until})
	}
	return &r
}

// WithMenu returns a copy that sells menu. Items that stay on it stay sold out.
func (r Restaurant) WithMenu(menu *Menu) *Restaurant {
	r.MenuVersion = menu.Version
	r.SoldOut = slices.DeleteFunc(slices.Clone(r.SoldOut), func(mark SoldOut) bool { return menu.Item(mark.ItemID) == nil })
	return &r
}

func (r *Restaurant) findMark(itemID string) (int, bool) {
	return slices.BinarySearchFunc(r.SoldOut, itemID, func(mark SoldOut, id string) int {
		return strings.Compare(mark.ItemID, id)
	})
}

// CityOf is the city in a restaurant's or courier's id, <city>.<slug>, or "" if it has none.
func CityOf(id string) string {
	city, slug, _ := strings.Cut(id, ".")
	if slug == "" {
		return ""
	}
	return city
}

// CheckID refuses a restaurant's or courier's id that is not <city>.<slug>.
func CheckID(c *refusal.Checker, field, id string) {
	c.Slug(field, id)
	if CityOf(id) == "" {
		c.Fail(field, "%q must be <city>.<slug>", id)
	}
}
