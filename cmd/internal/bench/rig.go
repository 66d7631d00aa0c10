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

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/cluster"
	"tiffin/cmd/internal/sandbox"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// About 30 km square, as the couriers in Redis are.
const boundary = `{"type":"Polygon","coordinates":[[[77.45,12.85],[77.727,12.85],[77.727,13.12],[77.45,13.12],[77.45,12.85]]]}`

// rig is the cell that a workload runs against.
type rig struct {
	*Options
	workload string
	suffix   string // of ids, so that an attached workload meets no earlier one's orders
	dir      string
	cluster  *cluster.Cluster // nil if attached
	config   configs.Node

	address string
	trust   *tls.Config // nil without TLS
	router  *client.Client
	nodes   []*client.Client
}

func (r *rig) open(ctx context.Context) error {
	if r.Attach != "" {
		r.suffix = "-" + rand.Text()[:6]
		return r.connect(r.Attach, r.Config)
	}
	return r.start(ctx, nil)
}

// start keeps every default but the size of callers' limits, which are still counted.
func (r *rig) start(ctx context.Context, tune func(*configs.Node)) (err error) {
	if r.dir, err = os.MkdirTemp("", "tiffin-bench-"); err != nil {
		return err
	}
	city := configs.City{ID: "blr", Number: 1, Name: "Bengaluru", Currency: "INR", Timezone: "Asia/Kolkata", Boundary: "blr.geojson"}
	cityFile := filepath.Join(r.dir, "blr.toml")
	if err := errors.Join(configs.Save(cityFile, city), os.WriteFile(filepath.Join(r.dir, city.Boundary), []byte(boundary), 0o600)); err != nil {
		return err
	}
	r.cluster, err = cluster.Start(ctx, cluster.Options{Dir: filepath.Join(r.dir, "cell"), CityFiles: []string{cityFile}, Tune: tune, TuneRouter: func(router *configs.Router) {
		const plenty = 10_000_000
		router.Limits = configs.DefaultRouter().Limits
		router.Limits.RequestsPerSecond, router.Limits.StaffRequestsPerSecond, router.Limits.AddressRequestsPerSecond = plenty, plenty, plenty
	}})
	if err != nil {
		return err
	}
	info := r.cluster.Info()
	return r.connect(info.Router, info.Nodes[0].Config)
}

func (r *rig) connect(routerURL, configFile string) (err error) {
	if r.config, err = configs.LoadNode(configFile); err != nil {
		return err
	} else if !sandbox.Serves(r.config.Payments) {
		return fmt.Errorf("%s: payments: a benchmark places orders, so it needs a city that pays through tiffin sandbox", configFile)
	}
	front, err := url.Parse(routerURL)
	if err != nil || front.Port() == "" {
		return errors.New("the router's URL must have a host and a port")
	}
	if r.address = net.JoinHostPort(front.Hostname(), front.Port()); front.Scheme == "https" {
		if r.trust, err = (configs.Certificates{CAFile: r.config.TLS.CAFile}).Load(); err != nil {
			return err
		}
	}
	r.router = client.Secured(routerURL, r.config.Auth.Secret, r.trust)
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
	r.router, r.nodes, r.cluster = nil, nil, nil
	return errors.Join(err, os.RemoveAll(r.dir))
}
