package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/cluster"
	"tiffin/cmd/internal/sandbox"
	"tiffin/configs"
	"tiffin/geoindex"
)

const (
	// appTimeout is longer than a router holds a request.
	appTimeout  = 15 * time.Second
	nodeTimeout = time.Second
)

// target is the ways into one city.
type target struct {
	config           configs.Node
	routerURL        string
	router, provider *client.Client
	nodes            map[string]*client.Client
	point            geoindex.Point
}

// attach takes a router's URL or a demo.json, whose first city is the default.
func attach(where, configFile string) (*target, error) {
	if strings.Contains(where, "://") {
		return newTarget(where, configFile, "")
	}
	text, err := os.ReadFile(where)
	if err != nil {
		return nil, fmt.Errorf("--attach: give a running demo's demo.json, or a router's URL with http://: %w", err)
	}
	var info cluster.Info
	if err := json.Unmarshal(text, &info); err != nil || len(info.Nodes) == 0 {
		return nil, fmt.Errorf("--attach: %s is not a demo.json", where)
	}
	return newTarget(info.Router, cmp.Or(configFile, info.Nodes[0].Config), "")
}

// newTarget finds the sandbox through the node's config, unless it is given a more direct way.
func newTarget(routerURL, configFile, sandboxURL string) (*target, error) {
	config, err := configs.LoadNode(configFile)
	if err != nil {
		return nil, err
	}
	// Before any request: orders are about to be placed, and must never meet a real provider.
	if !sandbox.Serves(config.Payments) {
		return nil, fmt.Errorf("%s: payments: a chaos run needs a city that pays through tiffin sandbox", configFile)
	}
	config.Payments.URL = cmp.Or(sandboxURL, config.Payments.URL)
	t := &target{
		config: config, routerURL: routerURL, nodes: map[string]*client.Client{},
		router: client.New(routerURL, config.Auth.Secret).Within(appTimeout), provider: client.New(config.Payments.URL, "").Within(appTimeout),
	}
	for _, member := range config.Members {
		node, err := client.ToNode(config, member)
		if err != nil {
			return nil, err
		}
		t.nodes[member.ID] = node.Within(nodeTimeout)
	}
	if _, err := t.books("0"); err != nil {
		return nil, fmt.Errorf("%s: payments.url: no tiffin sandbox answers there: %w", configFile, err)
	}
	t.point, err = pointIn(config.City)
	return t, err
}

func pointIn(city configs.City) (geoindex.Point, error) {
	boundary, err := geoindex.ParseZone(city.BoundaryGeoJSON)
	if err != nil {
		return geoindex.Point{}, fmt.Errorf("%s: %w", city.Boundary, err)
	}
	if p, found := boundary.RandomPoint(rand.New(rand.NewPCG(rand.Uint64(), 0))); found {
		return p, nil
	}
	return geoindex.Point{}, errors.New(city.Boundary + ": found no point inside it")
}

// books gives the sandbox's payments for one order or, with "", for all.
func (t *target) books(orderID string) (books sandbox.Books, err error) {
	return books, t.provider.Anyone().Do(http.MethodGet, "/sandbox/payments?order="+url.QueryEscape(orderID), "", nil, &books)
}

func (t *target) hangUp() {
	t.router.Close()
	t.provider.Close()
	for _, node := range t.nodes {
		node.Close()
	}
}

// awaitNodes gives a tester until ctx ends to bring every node back. The checks name one that is still missing.
func (t *target) awaitNodes(ctx context.Context) {
	for _, node := range t.nodes {
		for node.Anyone().Do(http.MethodGet, "/readyz", "", nil, nil) != nil && ctx.Err() == nil {
			time.Sleep(pollInterval)
		}
	}
}
