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

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/geoindex"
)

const (
	// appTimeout is longer than a router holds a request.
	appTimeout  = 15 * time.Second
	nodeTimeout = time.Second
)

// target holds the clients through which a run reaches one city.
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

// newTarget connects to a city. If sandboxURL is empty, it takes the sandbox's address from the node's configuration.
func newTarget(routerURL, configFile, sandboxURL string) (*target, error) {
	config, err := configs.LoadNode(configFile)
	if err != nil {
		return nil, err
	}
	// This check comes before any request, because the run's orders must never reach a real payment provider.
	if !sandbox.Serves(config.Payments) {
		return nil, fmt.Errorf("%s: payments: a chaos run needs a city that pays through tiffin sandbox", configFile)
	}
	config.Payments.URL = cmp.Or(sandboxURL, config.Payments.URL)
	t := &target{
		config:    config,
		routerURL: routerURL,
		nodes:     map[string]*client.Client{},
		router:    client.New(routerURL, config.Auth.Secret).Within(appTimeout),
		provider:  client.New(config.Payments.URL, "").Within(appTimeout),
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

// books returns the sandbox's payments for one order, or for all orders if orderID is empty.
func (t *target) books(orderID string) (sandbox.Books, error) {
	var books sandbox.Books
	err := t.provider.Anyone().Do(http.MethodGet, "/sandbox/payments?order="+url.QueryEscape(orderID), "", nil, &books)
	return books, err
}

func (t *target) closeClients() {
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
