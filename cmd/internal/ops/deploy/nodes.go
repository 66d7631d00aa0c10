package deploy

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tiffin/configs"
)

const sandboxKey = "sk_test_local"

const (
	usualPort     = 7000
	nodeFile      = "node.toml"
	retiredSuffix = ".retired"
)

// Host is where a node runs. Its API is at Port, Raft at the next port, and its metrics at the one after.
type Host struct {
	Name string
	Port int
}

// UnmarshalText takes HOST or HOST:PORT.
func (h *Host) UnmarshalText(text []byte) error {
	given := strings.ToLower(strings.TrimSpace(string(text)))
	h.Name = strings.Trim(given, "[]")
	h.Port = usualPort
	if name, port, err := net.SplitHostPort(given); err == nil {
		h.Name = name
		h.Port, _ = strconv.Atoi(port)
	}
	if member := h.Member("any", "http"); member.Check(configs.TLS{}) != nil {
		return fmt.Errorf("%q must be a host's name or address, and may have a port, such as 10.0.0.11 or db1.example.com:7000", text)
	}
	return nil
}

func (h *Host) address(offset int) string {
	return net.JoinHostPort(h.Name, strconv.Itoa(h.Port+offset))
}

// Member returns the addresses of a node on this host.
func (h *Host) Member(id, scheme string) configs.Member {
	return configs.Member{ID: id, Raft: h.address(1), URL: scheme + "://" + h.address(0)}
}

func checkHosts(hosts []Host) error {
	if count := len(hosts); count != 1 && count != 3 && count != 5 {
		return fmt.Errorf("--hosts: a cell has 1, 3 or 5, not %d", count)
	}
	for i, host := range hosts {
		if slices.ContainsFunc(hosts[:i], func(other Host) bool {
			return other.Name == host.Name && max(other.Port-host.Port, host.Port-other.Port) < 3
		}) {
			return fmt.Errorf("%s is given twice; nodes that share a host need ports at least 3 apart", host.Name)
		}
	}
	return nil
}

// existingNode is a node that already has a directory.
type existingNode struct {
	configs.Member
	number int
}

// findNodes lists the city's nodes in the order of their numbers. last is the highest number ever used.
func (d *deployment) findNodes() (nodes []existingNode, last int, err error) {
	entries, _ := os.ReadDir(d.Dir) // the directory may not exist yet
	for _, entry := range entries {
		name, retired := strings.CutSuffix(entry.Name(), retiredSuffix)
		suffix, ours := strings.CutPrefix(name, d.city.ID+"-")
		number, parseErr := strconv.Atoi(suffix)
		file := filepath.Join(d.Dir, entry.Name(), nodeFile)
		if !ours || parseErr != nil || !exists(file) {
			continue
		}
		var node configs.Node
		if err := readTOML(file, &node); err != nil {
			return nil, 0, err
		}
		last = max(last, number)
		if !retired {
			nodes = append(nodes, existingNode{node.Self(), number})
		}
	}
	slices.SortFunc(nodes, func(a, b existingNode) int { return a.number - b.number })
	return nodes, last, nil
}

// nameNodes gives each known host the id that it had, and each new host an id that was never used.
// model is the directory of a node that stays, from which new nodes copy their settings, or "" in a new city.
func (d *deployment) nameNodes() (members []configs.Member, model string, err error) {
	nodes, last, err := d.findNodes()
	if err != nil {
		return nil, "", err
	}
	if len(d.Hosts) == 0 {
		d.Hosts = make([]Host, len(nodes))
		for i := range nodes {
			err = errors.Join(err, d.Hosts[i].UnmarshalText([]byte(configs.HostPort(nodes[i].URL))))
		}
	}
	for _, host := range d.Hosts {
		member := host.Member("", "https")
		if i := slices.IndexFunc(nodes, func(n existingNode) bool { return n.URL == member.URL }); i >= 0 {
			member = nodes[i].Member
			model = filepath.Join(d.Dir, nodes[i].ID)
			nodes = slices.Delete(nodes, i, i+1)
		} else {
			last++
			member.ID = fmt.Sprintf("%s-%d", d.city.ID, last)
		}
		members = append(members, member)
	}
	for _, node := range nodes {
		d.report.Retired = append(d.report.Retired, node.ID)
	}
	if model == "" && len(nodes) > 0 {
		return nil, "", fmt.Errorf("none of these hosts has a node of %s. "+
			"Replace them one at a time or, if the city has never run, delete %s", d.city.ID, filepath.Join(d.Dir, d.city.ID+"-*"))
	}
	return members, model, errors.Join(err, checkHosts(d.Hosts))
}

// settingsFor returns a node's settings and copies its secrets into dir. They come from the model node or,
// in a new city, from the defaults and the router's keys for tokens.
func (d *deployment) settingsFor(dir, model string) (keys table, err error) {
	if model != "" {
		readErr := readTOML(filepath.Join(model, nodeFile), &keys)
		return keys, errors.Join(readErr, copyMissing(dir, model, sharedFiles(model)...))
	}
	var routerConfig struct {
		Auth configs.Auth `toml:"auth"`
	}
	from := filepath.Join(d.Dir, routerDir)
	if err := readTOML(filepath.Join(from, routerFile), &routerConfig); err != nil {
		return nil, err
	}
	keys = table{
		"city":     cityFile(d.city.ID),
		"auth":     routerConfig.Auth,
		"payments": table{"secret_key_file": stripeKeyFile},
		"tls":      table{"ca_file": "ca.pem", "cert_file": "node.pem", "key_file": "node.key"},
	}
	secretFiles := slices.Concat(routerConfig.Auth.OtherSecretFiles, []string{routerConfig.Auth.SecretFile})
	secretFiles = slices.DeleteFunc(secretFiles, func(name string) bool { return !filepath.IsLocal(name) })
	return keys, copyMissing(dir, from, secretFiles...)
}

func (d *deployment) writeNode(id string, host Host, members []configs.Member, model string) error {
	dir := filepath.Join(d.Dir, id)
	isNew := !exists(filepath.Join(dir, nodeFile))
	changed := watchForChanges(dir, nodeFile, stripeKeyFile, cityFile(d.city.ID), d.city.ID+".geojson")
	if !isNew {
		model = dir
	}
	keys, err := d.settingsFor(dir, model)
	if err != nil {
		return err
	}
	keys["members"] = members
	if isNew {
		modelDataDir, _ := keys["data_dir"].(string)
		parent := cmp.Or(d.DataDir, path.Dir(cmp.Or(modelDataDir, "/var/lib/tiffin/")))
		keys["id"] = id
		keys["monitor_listen"] = host.address(2)
		keys["data_dir"] = path.Join(parent, id)
		delete(keys, "listen")
		delete(keys, "raft_listen")
	}
	if dataDir, _ := keys["data_dir"].(string); d.DataDir != "" && dataDir != path.Join(d.DataDir, id) {
		d.report.keptDataDirs = append(d.report.keptDataDirs, fmt.Sprintf("%s keeps its data_dir, %s", id, dataDir))
	}
	problems := []error{d.choosePayments(dir, keys)}
	if isNew || d.Renew {
		names := []string{configs.CellName(d.city.ID), host.Name}
		err := d.authority.issue(filepath.Join(dir, "node"), names, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth)
		problems = append(problems, err)
	}
	problems = append(problems, d.writeShared(dir), writeTOML(filepath.Join(dir, nodeFile), keys))
	d.report.Nodes = append(d.report.Nodes, Node{
		ID:           id,
		Host:         strings.TrimSuffix(host.address(0), ":"+strconv.Itoa(usualPort)),
		Dir:          dir,
		New:          isNew,
		NeedsRestart: !isNew && changed(),
	})
	return errors.Join(problems...)
}

// choosePayments points a node at the sandbox or at Stripe. Once there is a real key it removes every
// setting for the sandbox, or real orders would be paid with no money.
func (d *deployment) choosePayments(dir string, keys table) (err error) {
	payments, _ := keys["payments"].(table)
	if payments == nil {
		payments = table{}
	}
	keys["payments"] = payments
	if d.Sandbox != "" {
		delete(payments, "secret_key_file")
		maps.Copy(payments, table{"url": d.Sandbox, "secret_key": sandboxKey, "calls_per_second": 0})
	} else if d.stripeKey != nil {
		if payments["secret_key"] == sandboxKey {
			delete(payments, "url")
			delete(payments, "calls_per_second")
		}
		delete(payments, "secret_key")
		payments["secret_key_file"] = stripeKeyFile
		err = write(filepath.Join(dir, stripeKeyFile), d.stripeKey)
	}
	if payments["secret_key_file"] == stripeKeyFile && !exists(filepath.Join(dir, stripeKeyFile)) {
		d.report.NeedsStripeKey = true
	}
	return err
}

func sharedFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // the caller has just read its node.toml, and reports any failure
	for _, entry := range entries {
		if entry.Type().IsRegular() && !slices.Contains([]string{nodeFile, "node.pem", "node.key"}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}
