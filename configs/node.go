package configs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

const instantForm = "a date and time with an offset and without quotes, such as 2030-01-01T12:00:00Z"

var memberID = regexp.MustCompile(`^[\w.-]{1,64}$`)

// Node configures one process of a cell.
type Node struct {
	ID            string   `toml:"id"` // one of Members
	CityFile      string   `toml:"city"`
	DataDir       string   `toml:"data_dir"`
	Listen        string   `toml:"listen,omitempty"`         // where the API binds; by default, as in its member's URL
	RaftListen    string   `toml:"raft_listen,omitempty"`    // where Raft binds; by default, its member's address
	MonitorListen string   `toml:"monitor_listen,omitempty"` // where probes and metrics are served without TLS too
	Members       []Member `toml:"members"`                  // 1, 3 or 5, this node among them
	TLS           TLS      `toml:"tls,omitempty"`
	Log           Log      `toml:"log"`
	Auth          Auth     `toml:"auth"`
	Payments      Payments `toml:"payments"`
	Maps          Maps     `toml:"maps"`
	Webhooks      Webhooks `toml:"webhooks"`
	Kafka         Kafka    `toml:"kafka"`
	Backup        Backup   `toml:"backup,omitempty"`
	Raft          Raft     `toml:"raft"`
	Limits        Limits   `toml:"limits"`
	Testing       Testing  `toml:"testing,omitempty"`

	MetricsTokenFile string `toml:"metrics_token_file,omitempty"` // guards the metrics at MonitorListen
	MetricsToken     string `toml:"-"`

	// NewCityUntil, when set, is the last moment at which empty nodes found the city unasked.
	NewCityUntil time.Time `toml:"new_city_until,omitempty"`

	City City   `toml:"-"` // loaded from CityFile
	File string `toml:"-"` // the file that this was loaded from
}

// Member is one node of a cell, as the others reach it.
type Member struct {
	ID   string `toml:"id"`
	Raft string `toml:"raft"` // "host:port"
	URL  string `toml:"url"`  // "https://host:port" of its API
}

// Raft tunes replication and storage.
type Raft struct {
	ElectionTimeout  Duration `toml:"election_timeout"`  // an election starts after twice this long without a leader
	SnapshotInterval Duration `toml:"snapshot_interval"` // how often to see whether a snapshot is due
	SnapshotEntries  uint64   `toml:"snapshot_entries"`  // new log entries that make one due
	TrailingEntries  uint64   `toml:"trailing_entries"`  // log entries kept behind it, for slow followers
	FlushInterval    Duration `toml:"flush_interval"`    // how long applied state gathers in memory
	DiskTimeout      Duration `toml:"disk_timeout"`      // how long the disk may stall before the node steps aside
}

// Limits bounds what a node takes on.
type Limits struct {
	LiveOrders int `toml:"live_orders"` // the most live orders, and also the most open quotes
}

// Testing holds settings that have no place in production.
type Testing struct {
	// VirtualClock, when set, makes time stand still from that instant until it
	// is stepped over HTTP. It is in UTC after loading.
	VirtualClock time.Time `toml:"virtual_clock,omitempty"`
	// FaultsFile, when set, names a file through which a tester crashes the node at named
	// points, skews its clock and fails its disk.
	FaultsFile string `toml:"faults_file,omitempty"`
}

// DefaultNode returns the settings that a node's file starts from.
func DefaultNode() Node {
	return Node{
		Log:      Log{Level: "info", Format: "text"},
		Payments: Payments{URL: "https://api.stripe.com", PartialCapture: new(true), CallsPerSecond: 100},
		Maps:     Maps{Timeout: Duration(time.Second)},
		Webhooks: Webhooks{Timeout: Duration(15 * time.Second), Concurrency: 32},
		Kafka:    Kafka{Topic: "tiffin.events"},
		Backup:   Backup{Retention: Duration(7 * 24 * time.Hour), FullEvery: Duration(6 * time.Hour)},
		Raft: Raft{
			ElectionTimeout:  Duration(250 * time.Millisecond),
			SnapshotInterval: Duration(30 * time.Second),
			SnapshotEntries:  8192,
			TrailingEntries:  100_000,
			FlushInterval:    Duration(500 * time.Millisecond),
			DiskTimeout:      Duration(2 * time.Second),
		},
		Limits: Limits{LiveOrders: 1_000_000},
	}
}

// LoadNode reads a node's file, with the city and the secrets that it names.
// Paths come back absolute, and Listen and RaftListen filled in.
func LoadNode(path string) (Node, error) {
	return load(path, DefaultNode(), (*Node).complete)
}

// Self returns the node's own entry in Members, or the zero Member if there is
// none, which LoadNode refuses.
func (n Node) Self() Member {
	if i := slices.IndexFunc(n.Members, func(m Member) bool { return m.ID == n.ID }); i >= 0 {
		return n.Members[i]
	}
	return Member{}
}

func (n *Node) complete(f *file) {
	n.File = f.path
	if f.require("id", n.ID, "this node's id, as it stands under [[members]]") && n.Self().ID == "" && len(n.Members) > 0 {
		ids := make([]string, len(n.Members))
		for i, m := range n.Members {
			ids[i] = m.ID
		}
		f.refuse("id", "%q is not among the members, which are %q", n.ID, ids)
	}
	n.City, _ = f.loadCity("city", &n.CityFile)
	if f.require("data_dir", n.DataDir, "the directory for this node's data") {
		n.DataDir = f.resolve(n.DataDir)
	}
	n.TLS.complete(f, CellName(n.City.ID))
	n.Log.complete(f)
	completeMembers(f, n.Members, n.TLS)
	n.completeListeners(f)
	n.MetricsToken = f.loadMetricsToken(&n.MetricsTokenFile)
	n.Auth.complete(f)
	n.Payments.complete(f)
	n.Maps.complete(f)
	n.Webhooks.complete(f)
	n.Kafka.complete(f)
	n.Backup.complete(f, n.DataDir)
	n.Raft.check(f)
	if n.Limits.LiveOrders < 1 {
		f.refuse("limits.live_orders", "must be at least 1")
	}
	n.Testing.complete(f)
}

func completeMembers(f *file, members []Member, security TLS) {
	// An even number needs one more vote and survives no more failures.
	if count := len(members); count != 1 && count != 3 && count != 5 {
		f.refuse("members", "a cell has 1, 3 or 5 [[members]], not %d", count)
	}
	ids, addresses := map[string]string{}, map[string]string{}
	for i := range members {
		m := &members[i]
		idKey := entryKey("members", i, "id")
		if memberID.MatchString(m.ID) {
			f.claim(ids, idKey, m.ID)
		} else {
			f.refuse(idKey, "%q must be 1 to 64 letters, digits, '-', '_' or '.'", m.ID)
		}
		raftKey := entryKey("members", i, "raft")
		if f.checkDialable(raftKey, m.Raft, `"host:port"`) {
			f.claim(addresses, raftKey, strings.ToLower(m.Raft))
		}
		urlKey := entryKey("members", i, "url")
		if f.completeNodeURL(urlKey, &m.URL, security) {
			f.claim(addresses, urlKey, strings.ToLower(HostPort(m.URL)))
		}
	}
}

// Check applies the rules for a member in a node's file to one that is being added to a running cell.
func (m *Member) Check(security TLS) error {
	f := &file{path: "member"}
	if !memberID.MatchString(m.ID) {
		f.refuse("id", "%q must be 1 to 64 letters, digits, '-', '_' or '.'", m.ID)
	}
	f.checkDialable("raft", m.Raft, `"host:port"`)
	f.completeNodeURL("url", &m.URL, security)
	return cmp.Or(f.problems...)
}

func (n *Node) completeListeners(f *file) {
	if n.Listen != "" {
		f.checkListen("listen", n.Listen)
	}
	if n.RaftListen != "" {
		f.checkListen("raft_listen", n.RaftListen)
	}
	self := n.Self()
	n.Listen = cmp.Or(n.Listen, HostPort(self.URL))
	n.RaftListen = cmp.Or(n.RaftListen, self.Raft)
	n.TLS.checkListen(f, "listen", n.Listen)
	n.TLS.checkListen(f, "raft_listen", n.RaftListen)
	if n.MonitorListen != "" {
		f.checkListen("monitor_listen", n.MonitorListen)
	}
}

func (r Raft) check(f *file) {
	f.checkDuration("raft.election_timeout", r.ElectionTimeout, 20*time.Millisecond)
	f.checkDuration("raft.snapshot_interval", r.SnapshotInterval, 5*time.Millisecond) // hashicorp/raft's own floor
	f.checkDuration("raft.flush_interval", r.FlushInterval, time.Millisecond)
	f.checkDuration("raft.disk_timeout", r.DiskTimeout, 10*time.Millisecond)
	if r.SnapshotEntries == 0 {
		f.refuse("raft.snapshot_entries", "must be at least 1")
	}
}

func (t *Testing) complete(f *file) {
	const key = "testing.virtual_clock"
	if t.FaultsFile != "" {
		t.FaultsFile = f.resolve(t.FaultsFile)
	}
	if t.VirtualClock.IsZero() {
		return
	}
	// Without an offset, each node would read the time in its own host's zone.
	if t.VirtualClock.Location() == time.Local {
		f.refuse(key, "must be %s", instantForm)
	}
	t.VirtualClock = t.VirtualClock.UTC()
	if year := t.VirtualClock.Year(); year < 2020 || year > 2080 {
		f.refuse(key, "must be in the years 2020 to 2080, not %d", year)
	}
}
