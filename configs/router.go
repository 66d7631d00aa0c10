package configs

import (
	"fmt"
	"strings"
	"time"
)

// Router configures a router.
type Router struct {
	Listen         string   `toml:"listen"`
	RetryFor       Duration `toml:"retry_for"`       // how long a request is retried across an election
	AttemptTimeout Duration `toml:"attempt_timeout"` // one try at one node
	CacheMiB       int64    `toml:"cache_mib"`       // for lists of restaurants and menus; 0 turns that off
	Auth           Auth     `toml:"auth"`
	Cells          []Cell   `toml:"cells"`
}

// Cell tells a router where the nodes of one city are.
type Cell struct {
	CityFile string   `toml:"city"`
	Nodes    []string `toml:"nodes"` // "http://host:port" of each node's API

	City City `toml:"-"` // loaded from CityFile
}

// DefaultRouter returns the settings that a router's file starts from.
func DefaultRouter() Router {
	return Router{
		Listen:         "127.0.0.1:8080",
		RetryFor:       Duration(4 * time.Second),
		AttemptTimeout: Duration(2 * time.Second),
		CacheMiB:       256,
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
	r.Auth.complete(f)
	if len(r.Cells) == 0 {
		f.refuse("cells", "missing; give a [[cells]] table, with city and nodes, for each city")
	}
	cities, addresses := map[string]string{}, map[string]string{}
	for i := range r.Cells {
		cell, key := &r.Cells[i], entryKey("cells", i, "city")
		var ok bool
		if cell.City, ok = f.loadCity(key, &cell.CityFile); ok {
			f.claim(cities, key, fmt.Sprintf("the city id %q", cell.City.ID))
			f.claim(cities, key, fmt.Sprintf("the city number %d", cell.City.Number))
		}
		cell.completeNodes(f, i, addresses)
	}
}

func (c *Cell) completeNodes(f *file, entry int, addresses map[string]string) {
	if len(c.Nodes) == 0 {
		f.refuse(entryKey("cells", entry, "nodes"), `missing; list the cell's nodes, such as ["http://10.0.0.1:7000"]`)
	}
	for i, nodeURL := range c.Nodes {
		key := fmt.Sprintf("cells.nodes (entry %d, node %d)", entry+1, i+1)
		if address, ok := f.nodeAddress(key, nodeURL); ok {
			c.Nodes[i] = "http://" + address
			f.claim(addresses, key, strings.ToLower(address))
		}
	}
}
