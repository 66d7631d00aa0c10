package fsmtest

import (
	"cmp"
	"crypto/sha256"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// founded is midnight on 1 January 2030.
const founded logtime.Time = 1_893_456_000_000

var (
	operator = order.Actor{Role: order.Operator, ID: "olga"}
	support  = order.Actor{Role: order.Support, ID: "sam"}
	asha     = order.Actor{Role: order.Customer, ID: "asha"}
	cafe     = order.Actor{Role: order.Restaurant, ID: "blr.cafe"}
	dosa     = order.Actor{Role: order.Restaurant, ID: "blr.dosa"}
	kiran    = order.Actor{Role: order.Courier, ID: "blr.kiran"}
	meena    = order.Actor{Role: order.Courier, ID: "blr.meena"}

	restaurants = []string{"blr.cafe", "blr.dosa", "blr.mart"}
	couriers    = []string{"blr.kiran", "blr.meena"}
	menus       = map[string][]catalog.Item{
		"blr.cafe": {{ID: "chai", Name: "Chai", Price: 200}, {ID: "water", Name: "Water"}},
		"blr.dosa": {{ID: "masala", Name: "Masala dosa", Price: 1000, TaxBasisPoints: 500, Tags: []string{"hot"}}},
		"blr.mart": {
			{ID: "kulfi", Name: "Kulfi", Price: 300, Tags: []string{"frozen"}},
			{ID: "samosa", Name: "Samosa", Price: 101, Tags: []string{"hot"}},
			{ID: "pickle", Name: "Pickle", Price: 85, TaxBasisPoints: 1200},
		},
	}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// node is one replica.
type node struct {
	*raftfsm.FSM
	t      *testing.T
	path   string
	halts  []error
	topics []state.Topic // of the last change
}

const inMemory = ""

func onDisk(t *testing.T) string { return filepath.Join(t.TempDir(), "state.db") }

func newNode(t *testing.T, path string) *node {
	n := &node{t: t, path: path}
	n.open()
	t.Cleanup(func() { must(t, n.Close()) })
	return n
}

func (n *node) open() {
	var err error
	n.FSM, err = raftfsm.Open(raftfsm.Options{
		Path:     n.path,
		Log:      slog.New(slog.NewTextHandler(n.t.Output(), nil)),
		OnChange: func(changes state.Changes) { n.topics = changes.Topics },
		OnHalt:   func(cause error) { n.halts = append(n.halts, cause) },
	})
	must(n.t, err)
}

// restart loses what was not flushed, as a crash would.
func (n *node) restart() {
	must(n.t, n.Close())
	n.open()
}

// state returns a view that may be kept until the next restart or restore, since these tests have one goroutine.
func (n *node) state() (view *state.View) {
	n.View(func(v *state.View) { view = v })
	return view
}

func (n *node) hash() [sha256.Size]byte { return n.state().Hash() }

// city is a node that leads: it stamps requests with its own clock, and keeps the log.
type city struct {
	*node
	now      logtime.Time
	log      []*raft.Log
	answers  [][]command.Result       // for each entry of the log
	measured map[string]command.Reach // by restaurant, in place of what a request's survey says
}

func lead() *command.Lead {
	return &command.Lead{
		City:       state.City{ID: "blr", Number: 1, Currency: "INR"},
		FirstRules: rules.Default(),
		Terms:      order.Terms{Minimum: 50, Step: 1},
	}
}

// newCity founds a city with the default rules, and the restaurants, menus and couriers above.
func newCity(t *testing.T, path string) *city {
	return newCityOfVersion(t, path, state.LatestVersion)
}

func newCityOfVersion(t *testing.T, path string, version int) *city {
	c := &city{node: newNode(t, path), now: founded, measured: map[string]command.Reach{}}
	commands := []command.Command{lead(), &command.RaiseVersion{To: version}}
	for _, id := range restaurants {
		commands = append(commands, putRestaurant(id, 0), &command.PutMenu{RestaurantID: id, Items: menus[id]})
	}
	for _, id := range couriers {
		commands = append(commands, &command.PutCourier{ID: id, Name: id})
	}
	for _, cmd := range commands {
		must(t, c.submit(raftfsm.Request{Command: cmd, Actor: operator}).Err)
	}
	return c
}

func putRestaurant(id string, maxActiveOrders int64) *command.PutRestaurant {
	profile := catalog.Profile{
		Name:            id,
		Kind:            catalog.KindRestaurant,
		RadiusMeters:    5000,
		PrepSeconds:     600,
		MaxActiveOrders: maxActiveOrders,
	}
	return &command.PutRestaurant{ID: id, Profile: profile}
}

// nearby is the survey of an address that every restaurant delivers to.
func nearby() command.Survey {
	survey := command.Survey{InCity: true}
	for _, id := range restaurants {
		survey.Reaches = append(survey.Reaches, command.Reach{RestaurantID: id, Delivers: true, Meters: 1500})
	}
	return survey
}

// priced returns a request with its cart priced, as the leader would propose it.
func (c *city) priced(request raftfsm.Request) raftfsm.Request {
	request.Survey.Reaches = slices.Clone(request.Survey.Reaches)
	for i, reach := range request.Survey.Reaches {
		request.Survey.Reaches[i] = cmp.Or(c.measured[reach.RestaurantID], reach)
	}
	if command.Check(request.Command) == nil {
		request.Survey.Pricing = pricing.Read(c.state(), request.Command, c.now).Price(&request.Survey)
	}
	return request
}

func (c *city) submit(request raftfsm.Request) command.Result {
	encoded, err := raftfsm.Encode(c.priced(request))
	if err != nil {
		return command.Result{Err: err}
	}
	return c.commit(encoded)[0]
}

// mustSubmit applies a command that needs no actor or survey, and must succeed.
func (c *city) mustSubmit(cmd command.Command) {
	c.t.Helper()
	must(c.t, c.submit(raftfsm.Request{Command: cmd}).Err)
}

func (c *city) encode(request raftfsm.Request) []byte {
	encoded, err := raftfsm.Encode(c.priced(request))
	must(c.t, err)
	return encoded
}

// commit logs encoded requests as one entry, and applies it.
func (c *city) commit(requests ...[]byte) []command.Result {
	entry := c.nextEntry(raftfsm.Pack(c.now, requests))
	results, applied := c.Apply(entry).([]command.Result)
	if !applied {
		c.t.Fatalf("entry %d was not applied: %v", entry.Index, c.halts)
	}
	c.log = append(c.log, entry)
	c.answers = append(c.answers, results)
	return results
}

// nextEntry makes the next log entry. It leaves holes between indexes, as Raft's own entries do.
func (c *city) nextEntry(data []byte) *raft.Log {
	return &raft.Log{Index: uint64(2*len(c.log) + 1), Type: raft.LogCommand, Data: data}
}
