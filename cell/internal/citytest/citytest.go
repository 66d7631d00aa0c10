// Package citytest gives the tests of a node's parts a real state to work on, without Raft or a node.
package citytest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/browse"
	"tiffin/cell/clock"
	"tiffin/cell/datadir"
	"tiffin/cell/replica"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// KitchenID is the city's one restaurant, which delivers within 5 km.
const KitchenID = "pune.dosa-house"

// The city's starting time, and some places.
var (
	Noon       = logtime.Of(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC))
	AtKitchen  = catalog.Location{Lat: 18.5, Lng: 73.5}
	NearBy     = catalog.Location{Lat: 18.51, Lng: 73.5}
	AcrossTown = catalog.Location{Lat: 18.9, Lng: 73.5}
)

// Log discards everything.
var Log = slog.New(slog.DiscardHandler)

// City stands in for a leader. It applies each command at once, at the time of a virtual clock.
type City struct {
	clock.Log
	Replica *replica.Replica
	Dir     datadir.Dir
	Entries *raft.InmemStore // all that has been applied

	t         testing.TB
	lastIndex uint64
}

// Empty returns a state, in a directory of its own, in which no city has been founded.
func Empty(t testing.TB) *City {
	t.Helper()
	dir := datadir.Dir{Path: t.TempDir()}
	local, err := replica.Open(replica.Options{Dir: dir, Log: Log, Fail: func(cause error) { t.Error(cause) }})
	Must(t, err)
	t.Cleanup(func() { Must(t, local.Close()) })
	return &City{Log: clock.NewVirtual(Noon), Replica: local, Dir: dir, Entries: raft.NewInmemStore(), t: t}
}

// New returns the city pune, with one restaurant that has a menu.
func New(t testing.TB) *City {
	t.Helper()
	c := Empty(t)
	c.Do(&command.Lead{City: state.City{ID: "pune", Number: 7, Currency: "INR"}, FirstRules: rules.Default(), Origin: "test"})
	c.Do(&command.RaiseVersion{To: state.LatestVersion})
	profile := catalog.Profile{Name: "Dosa House", Kind: catalog.KindRestaurant, Location: AtKitchen, RadiusMeters: 5000}
	c.Do(&command.PutRestaurant{ID: KitchenID, Profile: profile})
	c.Do(&command.PutMenu{RestaurantID: KitchenID, Items: []catalog.Item{{ID: "dosa", Name: "Dosa", Price: 12_000}}})
	return c
}

// Propose applies a command as the log's next entry.
func (c *City) Propose(_ context.Context, cmd command.Command) (command.Outcome, error) {
	encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd})
	if err != nil {
		return command.Outcome{}, err
	}
	c.lastIndex++
	entry := &raft.Log{Index: c.lastIndex, Data: raftfsm.Pack(c.Now(), [][]byte{encoded})}
	if err := c.Entries.StoreLog(entry); err != nil {
		return command.Outcome{}, err
	}
	result := c.Replica.Apply(entry).([]command.Result)[0]
	return result.Outcome, result.Err
}

// Do applies a command, and fails the test if it is refused.
func (c *City) Do(cmd command.Command) {
	c.t.Helper()
	_, err := c.Propose(c.t.Context(), cmd)
	Must(c.t, err)
}

// Map returns the city's boundary and time zone.
func (c *City) Map() *browse.Model {
	boundary, err := geoindex.ParseZone([]byte(`{"type":"Polygon","coordinates":[[[73,18],[74,18],[74,19],[73,19],[73,18]]]}`))
	Must(c.t, err)
	return browse.New(boundary, time.UTC)
}

// Cart returns one dosa for an address.
func Cart(to catalog.Location) order.Cart {
	return order.Cart{
		Lines:   []order.CartLine{{RestaurantID: KitchenID, ItemID: "dosa", Quantity: 1}},
		Address: order.Address{Location: to},
	}
}

// Must fails the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
