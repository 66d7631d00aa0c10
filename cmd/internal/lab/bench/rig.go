package bench

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// boundary is about 30 km square, like the area of the couriers in the Redis script.
const boundary = `{"type":"Polygon","coordinates":` +
	`[[[77.45,12.85],[77.727,12.85],[77.727,13.12],[77.45,13.12],[77.45,12.85]]]}`

// rig is the cell that a workload runs against.
type rig struct {
	*Options
	workload string
	suffix   string // of ids, so that an attached workload meets no earlier one's orders
	dir      string
	cluster  *cluster.Cluster // nil if attached
	config   configs.Node

	address   string
	tlsConfig *tls.Config // nil without TLS
	router    *client.Client
	nodes     []*client.Client
}

func (r *rig) open(ctx context.Context) error {
	if r.Attach != "" {
		r.suffix = "-" + rand.Text()[:6]
		return r.connect(r.Attach, r.Config)
	}
	return r.start(ctx, nil)
}

// start starts a cell with the default settings. Only the callers' rate limits are raised, and requests are still
// counted against them.
func (r *rig) start(ctx context.Context, tune func(*configs.Node)) (err error) {
	r.dir, err = os.MkdirTemp("", "tiffin-bench-")
	if err != nil {
		return err
	}
	city := configs.City{
		ID:       "blr",
		Number:   1,
		Name:     "Bengaluru",
		Currency: "INR",
		Timezone: "Asia/Kolkata",
		Boundary: "blr.geojson",
	}
	cityFile := filepath.Join(r.dir, "blr.toml")
	err = errors.Join(
		configs.Save(cityFile, city),
		os.WriteFile(filepath.Join(r.dir, city.Boundary), []byte(boundary), 0o600),
	)
	if err != nil {
		return err
	}
	r.cluster, err = cluster.Start(ctx, cluster.Options{
		Dir:        filepath.Join(r.dir, "cell"),
		CityFiles:  []string{cityFile},
		Tune:       tune,
		TuneRouter: raiseRateLimits,
	})
	if err != nil {
		return err
	}
	info := r.cluster.Info()
	return r.connect(info.Router, info.Nodes[0].Config)
}

func raiseRateLimits(router *configs.Router) {
	const plenty = 10_000_000
	router.Limits = configs.DefaultRouter().Limits
	router.Limits.RequestsPerSecond = plenty
	router.Limits.StaffRequestsPerSecond = plenty
	router.Limits.AddressRequestsPerSecond = plenty
}

func (r *rig) connect(routerURL, configFile string) (err error) {
	r.config, err = configs.LoadNode(configFile)
	if err != nil {
		return err
	}
	if !sandbox.Serves(r.config.Payments) {
		const reason = "a benchmark places orders, so it needs a city that pays through tiffin sandbox"
		return fmt.Errorf("%s: payments: %s", configFile, reason)
	}
	front, err := url.Parse(routerURL)
	if err != nil || front.Port() == "" {
		return errors.New("the router's URL must have a host and a port")
	}
	r.address = net.JoinHostPort(front.Hostname(), front.Port())
	if front.Scheme == "https" {
		r.tlsConfig, err = (configs.Certificates{CAFile: r.config.TLS.CAFile}).Load()
		if err != nil {
			return err
		}
	}
	r.router = client.Secured(routerURL, r.config.Auth.Secret, r.tlsConfig)
	for _, member := range r.config.Members {
		node, err := client.ToNode(r.config, member)
		if err != nil {
			return err
		}
		r.nodes = append(r.nodes, node)
	}
	return nil
}

func (r *rig) token(role order.Role, id string) string { return r.router.As(role, id).Token() }

func (r *rig) close() (err error) {
	if r.router != nil {
		for _, process := range append(r.nodes, r.router) {
			process.Close()
		}
	}
	if r.cluster != nil {
		err = r.cluster.Stop()
	}
	r.router = nil
	r.nodes = nil
	r.cluster = nil
	return errors.Join(err, os.RemoveAll(r.dir))
}
