// Package deploy writes the files that a city's hosts and the routers need, one directory for each. It can be run
// again on the same directory, for another city, other hosts or new certificates.
package deploy

import (
	"cmp"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tiffin/configs"
	"tiffin/router"
)

const (
	authorityDir, routerDir, routerFile = "authority", "router", "router.toml"
	signingKeyFile, stripeKeyFile       = "jwt.secret", "stripe.secret"
	environmentFile                     = "operator.env"
)

var secretKey = regexp.MustCompile(`^\x{FEFF}?\s*[sr]k_\w+\s*$`)

// Options describes one city's deployment.
type Options struct {
	Dir, CityFile string
	Hosts         []Host
	RouterNames   []string // by which apps reach a router over HTTPS
	DataDir       string   // under which each node has its own
	StripeKeyFile string
	Sandbox       string // its URL, to use instead of Stripe
	Renew         bool
}

type deployment struct {
	Options
	city      configs.City
	stripeKey []byte
	authority *authority
	report    Report
}

// Write checks all that it is given before it writes anything.
func Write(options Options) (_ *Report, err error) {
	d := &deployment{Options: options}
	if d.city, err = configs.LoadCity(d.CityFile); err != nil {
		return nil, err
	}
	if d.StripeKeyFile != "" {
		if d.stripeKey, err = os.ReadFile(d.StripeKeyFile); err != nil {
			return nil, err
		} else if !secretKey.Match(d.stripeKey) {
			return nil, fmt.Errorf("%s must hold a secret key, which starts with sk_ or rk_, as UTF-8", d.StripeKeyFile)
		}
	}
	members, model, err := d.nameNodes()
	if err != nil {
		return nil, err
	}
	cells, err := d.cellsWith(members)
	if err != nil {
		return nil, err
	}
	if d.authority, err = openAuthority(filepath.Join(d.Dir, authorityDir)); err != nil {
		return nil, err
	}
	d.report.City, d.report.Dir, d.report.NewCity = d.city.ID, d.Dir, model == ""
	err = d.writeRouter(cells)
	for i := 0; i < len(members) && err == nil; i++ {
		err = d.writeNode(members[i].ID, d.Hosts[i], members, model)
	}
	for i := 0; i < len(d.report.Retired) && err == nil; i++ {
		dir := filepath.Join(d.Dir, d.report.Retired[i])
		err = os.Rename(dir, dir+retiredSuffix)
	}
	return &d.report, err
}

// cellsWith is the router's cities once this one is among them.
func (d *deployment) cellsWith(members []configs.Member) ([]configs.Cell, error) {
	var front configs.Router
	if path := filepath.Join(d.Dir, routerDir, routerFile); exists(path) {
		if err := readTOML(path, &front); err != nil {
			return nil, err
		}
	}
	ours := configs.Cell{CityFile: cityFile(d.city.ID), City: d.city}
	for _, member := range members {
		ours.Nodes = append(ours.Nodes, member.URL)
	}
	var cells []configs.Cell
	for _, cell := range front.Cells {
		path := cell.CityFile
		if !filepath.IsAbs(path) {
			path = filepath.Join(d.Dir, routerDir, path)
		}
		var err error
		switch cell.City, err = configs.LoadCity(path); {
		case err != nil:
			return nil, err
		case cell.City.ID == d.city.ID && (cell.City.Number != d.city.Number || cell.City.Currency != d.city.Currency):
			return nil, fmt.Errorf("%s: %s has the number %d and the currency %s, which can never change", d.CityFile, d.city.ID, cell.City.Number, cell.City.Currency)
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
	_, err := router.ParseBoundaries(cells)
	return cells, err
}

func (d *deployment) writeShared(dir string) error {
	return errors.Join(copyMissing(dir, filepath.Join(d.Dir, authorityDir), "ca.pem"), writeCity(dir, d.city))
}

func (d *deployment) writeRouter(cells []configs.Cell) error {
	dir, keys := filepath.Join(d.Dir, routerDir), table{}
	d.report.NewRouter = !exists(filepath.Join(dir, routerFile))
	if d.report.NewRouter {
		keys = table{
			"listen": "127.0.0.1:8080", "monitor_listen": "127.0.0.1:7003", "auth": table{"jwt_secret_file": signingKeyFile},
			"tls": table{"ca_file": "ca.pem", "cert_file": "router.pem", "key_file": "router.key"},
		}
	} else if err := readTOML(filepath.Join(dir, routerFile), &keys); err != nil {
		return err
	}
	keys["cells"] = cells
	before := needsRestart(dir, routerFile)
	var problems []error
	if d.report.NewRouter {
		problems = append(problems, write(filepath.Join(dir, signingKeyFile), []byte(rand.Text()+rand.Text()+"\n")))
	}
	if d.report.NewRouter || d.Renew {
		problems = append(problems, d.authority.issue(filepath.Join(dir, "router"), []string{configs.RouterName}, x509.ExtKeyUsageClientAuth))
	}
	problems = append(problems, d.serveHTTPS(dir, keys), d.writeShared(dir), writeTOML(filepath.Join(dir, routerFile), keys))
	d.report.RouterNeedsRestart = !d.report.NewRouter && before()
	return errors.Join(problems...)
}

// serveHTTPS never replaces a certificate that the operator has brought.
func (d *deployment) serveHTTPS(dir string, keys table) (err error) {
	stem := filepath.Join(dir, "https")
	issued := d.authority.namesIn(stem)
	switch {
	case issued == nil && (keys["https"] != nil || exists(stem+".pem")):
		return nil
	case len(d.RouterNames) == 0 && d.Renew && issued != nil:
		return d.authority.issue(stem, issued, x509.ExtKeyUsageServerAuth)
	case len(d.RouterNames) == 0 && !d.report.NewRouter:
		return nil
	case len(d.RouterNames) > 0:
		if keys["https"] == nil {
			keys["listen"], keys["monitor_listen"], keys["https"] = ":8443", ":7003", table{"cert_file": "https.pem", "key_file": "https.key"}
		}
		err = d.authority.issue(stem, d.RouterNames, x509.ExtKeyUsageServerAuth)
	}
	listen, _ := keys["listen"].(string)
	return errors.Join(err, d.writeEnvironment(listen[strings.LastIndex(listen, ":")+1:]))
}

// writeEnvironment holds no token, but mints one each time that a shell reads it.
func (d *deployment) writeEnvironment(routerPort string) error {
	dir, err := filepath.Abs(filepath.Join(d.Dir, routerDir))
	if err != nil {
		return err
	}
	text := "export TIFFIN_URL=http://127.0.0.1:" + routerPort + "\n"
	if name := cmp.Or(d.RouterNames...); name != "" {
		if strings.Contains(name, ":") {
			name = "[" + name + "]"
		}
		text = fmt.Sprintf("export TIFFIN_URL=%s\nexport TIFFIN_CA=%s\n", quoted("https://"+name+":"+routerPort), quoted(filepath.Join(dir, "ca.pem")))
	}
	text += fmt.Sprintf(`export TIFFIN_TOKEN="$(tiffin token --config %s --role operator --sub "$(id -un)")"`+"\n", quoted(filepath.Join(dir, routerFile)))
	return write(filepath.Join(d.Dir, environmentFile), []byte(text))
}

// quoted is a word for a shell.
func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
