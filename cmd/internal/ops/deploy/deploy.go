// Package deploy writes the files that a city's hosts and the routers need, one directory for each. It can be run
// again on the same directory, for another city, other hosts or new certificates.
package deploy

import (
	"bytes"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tiffin/cell"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/router"
)

const (
	authorityDir    = "authority"
	routerDir       = "router"
	routerFile      = "router.toml"
	signingKeyFile  = "jwt.secret"
	environmentFile = "operator.env"

	usualRouterListen = "127.0.0.1:8080"
)

// Options describes one city's deployment.
type Options struct {
	Dir, CityFile string
	Hosts         []Host
	RouterNames   []string // the names by which apps reach a router over HTTPS
	DataDir       string   // each node's data directory is under this one
	Stripe        StripeOptions
	Backup        BackupOptions
	Renew         bool
}

type deployment struct {
	Options
	now       time.Time
	city      configs.City
	cells     []configs.Cell // the router's cities, with this one last
	nodes     []*plannedNode
	backupKey []byte
	authority *authority
	report    Report
}

// Write writes or updates a city's deployment. It checks all its input before it writes anything.
func Write(options Options, now time.Time) (*Report, error) {
	d := &deployment{Options: options, now: now}
	for _, step := range []func() error{d.planCity, d.planNodes, d.planPayments, d.planBackup, d.writeAll} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &d.report, nil
}

func (d *deployment) planCity() (err error) {
	d.city, err = configs.LoadCity(d.CityFile)
	if err != nil {
		return err
	}
	d.report.City = d.city.ID
	d.report.Dir = d.Dir
	if err := cell.CheckCity(d.city); err != nil {
		return err
	}
	if err := d.planBoundary(); err != nil {
		return fmt.Errorf("%s: boundary: %s: %w", d.city.File, d.city.Boundary, err)
	}
	return nil
}

// planBoundary converts the boundary to the GeoJSON that hosts get, and refuses a new one that crosses itself.
// One that is deployed already passes, so that its city can still renew certificates or change hosts.
func (d *deployment) planBoundary() (err error) {
	d.city.BoundaryGeoJSON, err = geoindex.AsGeoJSON(d.city.BoundaryGeoJSON)
	if err != nil {
		return err
	}
	deployed, err := configs.LoadCity(filepath.Join(d.Dir, routerDir, cityFile(d.city.ID)))
	if err == nil && bytes.Equal(deployed.BoundaryGeoJSON, d.city.BoundaryGeoJSON) {
		return nil
	}
	boundary, err := geoindex.ParseZone(d.city.BoundaryGeoJSON)
	if err != nil {
		return err
	}
	return boundary.CheckCrossings()
}

func (d *deployment) planNodes() error {
	members, model, err := d.nameNodes()
	if err != nil {
		return err
	}
	d.report.NewCity = model == ""
	d.cells, err = d.cellsWith(members)
	if err != nil {
		return err
	}
	boundaries, err := router.ParseBoundaries(d.cells)
	if err != nil {
		return err
	}
	d.report.southWest, d.report.northEast = boundaries[len(d.cells)-1].Bounds()
	for i, member := range members {
		node, err := d.planNode(member.ID, d.Hosts[i], members, model)
		if err != nil {
			return err
		}
		d.nodes = append(d.nodes, node)
	}
	return nil
}

// writeAll writes every directory, and renames those of the nodes that are retired.
func (d *deployment) writeAll() (err error) {
	d.authority, err = openAuthority(filepath.Join(d.Dir, authorityDir))
	if err != nil {
		return err
	}
	if err := d.writeBackupKey(); err != nil {
		return err
	}
	routerKeys, err := d.writeRouter()
	if err != nil {
		return err
	}
	for _, node := range d.nodes {
		if err := d.writeNode(node); err != nil {
			return err
		}
	}
	for _, id := range d.report.Retired {
		dir := filepath.Join(d.Dir, id)
		if err := os.Rename(dir, dir+retiredSuffix); err != nil {
			return err
		}
	}
	return d.writePrometheus(routerKeys)
}

// cellsWith returns the router's cities with this one last, and refuses a number or a host that two of them share.
func (d *deployment) cellsWith(members []configs.Member) ([]configs.Cell, error) {
	var routerConfig configs.Router
	if path := filepath.Join(d.Dir, routerDir, routerFile); exists(path) {
		if err := readTOML(path, &routerConfig); err != nil {
			return nil, err
		}
	}
	ours := configs.Cell{CityFile: cityFile(d.city.ID), City: d.city}
	for _, member := range members {
		ours.Nodes = append(ours.Nodes, member.URL)
	}
	var cells []configs.Cell
	for _, cell := range routerConfig.Cells {
		var err error
		cell.City, err = configs.LoadCity(resolve(filepath.Join(d.Dir, routerDir), cell.CityFile))
		switch {
		case err != nil:
			return nil, err
		case cell.City.ID == d.city.ID && (cell.City.Number != d.city.Number || cell.City.Currency != d.city.Currency):
			return nil, fmt.Errorf("%s: %s has the number %d and the currency %s, which can never change",
				d.CityFile, d.city.ID, cell.City.Number, cell.City.Currency)
		case cell.City.ID == d.city.ID:
			ours.StripePublishableKey = cell.StripePublishableKey
		case cell.City.Number == d.city.Number:
			return nil, fmt.Errorf("%s: number: %s has the number %d already", d.CityFile, cell.City.ID, d.city.Number)
		case slices.ContainsFunc(cell.Nodes, func(url string) bool { return slices.Contains(ours.Nodes, url) }):
			return nil, fmt.Errorf("%s has a node on one of these hosts; to share it, give another port, such as HOST:7010", cell.City.ID)
		default:
			cells = append(cells, cell)
		}
	}
	cells = append(cells, ours)
	return cells, nil
}

func (d *deployment) writeShared(dir string) error {
	return errors.Join(copyMissing(dir, filepath.Join(d.Dir, authorityDir), "ca.pem"), writeCity(dir, d.city))
}

func (d *deployment) writeRouter() (table, error) {
	dir := filepath.Join(d.Dir, routerDir)
	keys := table{}
	d.report.NewRouter = !exists(filepath.Join(dir, routerFile))
	if d.report.NewRouter {
		keys = table{
			"listen":         usualRouterListen,
			"monitor_listen": "127.0.0.1:7003",
			"auth":           table{"jwt_secret_file": signingKeyFile},
			"tls":            table{"ca_file": "ca.pem", "cert_file": "router.pem", "key_file": "router.key"},
		}
	} else if err := readTOML(filepath.Join(dir, routerFile), &keys); err != nil {
		return nil, err
	}
	keys["cells"] = d.cells
	changed := watchForChanges(dir, routerFile, metricsTokenFile)
	problems := []error{d.guardMetrics(dir, keys)}
	if d.report.NewRouter {
		problems = append(problems, write(filepath.Join(dir, signingKeyFile), []byte(rand.Text()+rand.Text()+"\n")))
	}
	if d.report.NewRouter || d.Renew {
		problems = append(problems, d.authority.issue(filepath.Join(dir, "router"), []string{configs.RouterName}, x509.ExtKeyUsageClientAuth))
	}
	problems = append(problems, d.serveHTTPS(dir, keys), d.writeShared(dir), writeTOML(filepath.Join(dir, routerFile), keys))
	problems = append(problems, d.writeEnvironment(keys))
	d.report.RouterNeedsRestart = !d.report.NewRouter && changed()
	return keys, errors.Join(problems...)
}

// serveHTTPS sets up or renews the router's certificate for apps. It never replaces one that the operator has supplied.
func (d *deployment) serveHTTPS(dir string, keys table) error {
	stem := filepath.Join(dir, "https")
	issued := d.authority.namesIn(stem)
	switch {
	case issued == nil && (keys["https"] != nil || exists(stem+".pem")):
		return nil
	case len(d.RouterNames) > 0:
		if keys["https"] == nil {
			keys["listen"] = ":8443"
			keys["monitor_listen"] = ":7003"
			keys["https"] = table{"cert_file": "https.pem", "key_file": "https.key"}
		}
		return d.authority.issue(stem, d.RouterNames, x509.ExtKeyUsageServerAuth)
	case d.Renew && issued != nil:
		return d.authority.issue(stem, issued, x509.ExtKeyUsageServerAuth)
	default:
		return nil
	}
}
