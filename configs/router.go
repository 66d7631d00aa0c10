package configs

import (
	"fmt"
	"strings"
	"time"
)

// Router configures a router.
type Router struct {
	Listen         string       `toml:"listen"`
	RetryFor       Duration     `toml:"retry_for"`                // how long a request is retried across an election
	AttemptTimeout Duration     `toml:"attempt_timeout"`          // one try at one node
	CacheMiB       int64        `toml:"cache_mib"`                // for lists of restaurants and menus; 0 turns that off
	MonitorListen  string       `toml:"monitor_listen,omitempty"` // where probes and metrics are served without TLS
	CORSOrigins    []string     `toml:"cors_origins,omitempty"`   // the sites whose pages may call the API
	Console        Console      `toml:"console,omitempty"`
	HTTPS          HTTPS        `toml:"https,omitempty"`
	TLS            TLS          `toml:"tls,omitempty"`
	Log            Log          `toml:"log"`
	Auth           Auth         `toml:"auth"`
	Limits         CallerLimits `toml:"limits"`
	Cells          []Cell       `toml:"cells"`

	MetricsTokenFile string `toml:"metrics_token_file,omitempty"` // guards the metrics at MonitorListen
	MetricsToken     string `toml:"-"`
}

// HTTPS is the certificate that a router shows to apps.
type HTTPS struct {
	CertFile string `toml:"cert_file,omitempty"`
	KeyFile  string `toml:"key_file,omitempty"`
}

// Certificates returns the same two files in the form that can be loaded.
func (h HTTPS) Certificates() Certificates {
	return Certificates{CertFile: h.CertFile, KeyFile: h.KeyFile}
}

// CallerLimits bounds what one caller may ask of one router. 0 is no limit.
type CallerLimits struct {
	RequestsPerSecond        int      `toml:"requests_per_second"` // of a customer, restaurant or courier
	StaffRequestsPerSecond   int      `toml:"staff_requests_per_second"`
	AddressRequestsPerSecond int      `toml:"address_requests_per_second"` // without a valid token
	Streams                  int      `toml:"streams"`
	StaffStreams             int      `toml:"staff_streams"`
	ClientTimeout            Duration `toml:"client_timeout"`           // to send a request, or to take a reply
	AddressHeader            string   `toml:"address_header,omitempty"` // in which a load balancer names the caller
}

func (l CallerLimits) check(f *file) {
	if min(l.RequestsPerSecond, l.StaffRequestsPerSecond, l.AddressRequestsPerSecond, l.Streams, l.StaffStreams) < 0 {
		f.refuse("limits", "each must be above 0, or 0 for no limit")
	}
	f.checkDuration("limits.client_timeout", l.ClientTimeout, 10*time.Millisecond)
}

// Cell tells a router where the nodes of one city are.
type Cell struct {
	CityFile string   `toml:"city"`
	Nodes    []string `toml:"nodes"` // "https://host:port" of each node's API

	StripePublishableKey string `toml:"stripe_publishable_key,omitempty"` // for the card forms of apps

	City City `toml:"-"` // loaded from CityFile
}

// DefaultRouter returns the settings that a router's file starts from.
func DefaultRouter() Router {
	return Router{
		Listen:         "127.0.0.1:8080",
		RetryFor:       Duration(4 * time.Second),
		AttemptTimeout: Duration(2 * time.Second),
		CacheMiB:       256,
		Log:            Log{Level: "info", Format: "text"},
		Limits: CallerLimits{
			RequestsPerSecond:        50,
			StaffRequestsPerSecond:   2000,
			AddressRequestsPerSecond: 2000,
			Streams:                  50,
			StaffStreams:             1000,
			ClientTimeout:            Duration(30 * time.Second),
		},
	}
}

// LoadRouter reads a router's file, with the cities and the secret that it
// names. Paths come back absolute.
func LoadRouter(path string) (Router, error) {
	return load(path, DefaultRouter(), (*Router).complete)
}

func (r *Router) complete(f *file) {
	f.checkListen("listen", r.Listen)
	f.checkDuration("retry_for", r.RetryFor, time.Millisecond)
	f.checkDuration("attempt_timeout", r.AttemptTimeout, time.Millisecond)
	if r.CacheMiB < 0 || r.CacheMiB > 1<<20 {
		f.refuse("cache_mib", "must be from 0, for no cache, to %d", 1<<20)
	}
	if r.MonitorListen != "" {
		f.checkListen("monitor_listen", r.MonitorListen)
	}
	r.MetricsToken = f.loadMetricsToken(&r.MetricsTokenFile)
	completeOrigins(f, r.CORSOrigins)
	r.Console.check(f, r.Listen)
	front := r.HTTPS.Certificates()
	front.complete(f, "https")
	r.HTTPS = HTTPS{CertFile: front.CertFile, KeyFile: front.KeyFile}
	r.TLS.complete(f, RouterName)
	r.Log.complete(f)
	r.Limits.check(f)
	r.Auth.complete(f)
	if len(r.Cells) == 0 {
		f.refuse("cells", "missing; give a [[cells]] table, with city and nodes, for each city")
	}
	cities, addresses := map[string]string{}, map[string]string{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		key := entryKey("cells", i, "city")
		city, ok := f.loadCity(key, &cell.CityFile)
		if ok {
			cell.City = city
			f.claim(cities, key, fmt.Sprintf("the city id %q", cell.City.ID))
			f.claim(cities, key, fmt.Sprintf("the city number %d", cell.City.Number))
		}
		cell.completeNodes(f, i, r.TLS, addresses)
		if key := cell.StripePublishableKey; key != "" && !strings.HasPrefix(key, "pk_") {
			f.refuse(entryKey("cells", i, "stripe_publishable_key"),
				"must start with pk_. It is shown to everybody, so never give a secret key here")
		}
	}
}

func (c *Cell) completeNodes(f *file, entry int, security TLS, addresses map[string]string) {
	if len(c.Nodes) == 0 {
		f.refuse(entryKey("cells", entry, "nodes"), `missing; list the cell's nodes, such as ["https://10.0.0.1:7000"]`)
	}
	for i := range c.Nodes {
		key := fmt.Sprintf("cells.nodes (entry %d, node %d)", entry+1, i+1)
		if f.completeNodeURL(key, &c.Nodes[i], security) {
			f.claim(addresses, key, strings.ToLower(HostPort(c.Nodes[i])))
		}
	}
}
