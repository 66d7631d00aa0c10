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

const usualPort, nodeFile, retiredSuffix = 7000, "node.toml", ".retired"

// Host is where a node runs. Its API is at Port, Raft at the next port, and its metrics at the one after.
type Host struct {
	Name string
	Port int
}

// UnmarshalText takes HOST or HOST:PORT.
func (h *Host) UnmarshalText(text []byte) error {
	given := strings.ToLower(strings.TrimSpace(string(text)))
	h.Name, h.Port = strings.Trim(given, "[]"), usualPort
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

// Member is a node on the host.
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

// earlier is a node that has a directory already.
type earlier struct {
	configs.Member
	number int
}

// findNodes lists the city's nodes by their numbers. last is the highest that any has had.
func (d *deployment) findNodes() (nodes []earlier, last int, err error) {
	entries, _ := os.ReadDir(d.Dir) // which may not exist yet
	for _, entry := range entries {
		name, retired := strings.CutSuffix(entry.Name(), retiredSuffix)
		suffix, ours := strings.CutPrefix(name, d.city.ID+"-")
		number, notNumber := strconv.Atoi(suffix)
		if file := filepath.Join(d.Dir, entry.Name(), nodeFile); ours && notNumber == nil && exists(file) {
			var node configs.Node
			if err := readTOML(file, &node); err != nil {
				return nil, 0, err
			}
			if last = max(last, number); !retired {
				nodes = append(nodes, earlier{node.Self(), number})
			}
		}
	}
	slices.SortFunc(nodes, func(a, b earlier) int { return a.number - b.number })
	return nodes, last, nil
}

// nameNodes gives a host the id that it had, and a new host one that no node has had. model is the directory of a node that stays, if any.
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
		if i := slices.IndexFunc(nodes, func(n earlier) bool { return n.URL == member.URL }); i >= 0 {
			member, model = nodes[i].Member, filepath.Join(d.Dir, nodes[i].ID)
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
		return nil, "", fmt.Errorf("none of these hosts has a node of %s. Replace them one at a time or, if the city has never run, delete %s", d.city.ID, filepath.Join(d.Dir, d.city.ID+"-*"))
	}
	return members, model, errors.Join(err, checkHosts(d.Hosts))
}

// settingsFor gives a new node the settings and the secrets of the model, and a new city the routers' keys for tokens.
func (d *deployment) settingsFor(dir, model string) (keys table, err error) {
	if model != "" {
		return keys, errors.Join(readTOML(filepath.Join(model, nodeFile), &keys), copyMissing(dir, model, sharedFiles(model)...))
	}
	var front struct {
		Auth configs.Auth `toml:"auth"`
	}
	from := filepath.Join(d.Dir, routerDir)
	if err := readTOML(filepath.Join(from, routerFile), &front); err != nil {
		return nil, err
	}
	keys = table{
		"city": cityFile(d.city.ID), "auth": front.Auth, "payments": table{"secret_key_file": stripeKeyFile},
		"tls": table{"ca_file": "ca.pem", "cert_file": "node.pem", "key_file": "node.key"},
	}
	return keys, copyMissing(dir, from, slices.DeleteFunc(append(front.Auth.OtherSecretFiles, front.Auth.SecretFile), func(name string) bool { return !filepath.IsLocal(name) })...)
}

func (d *deployment) writeNode(id string, host Host, members []configs.Member, model string) error {
	dir := filepath.Join(d.Dir, id)
	isNew, before := !exists(filepath.Join(dir, nodeFile)), needsRestart(dir, nodeFile, stripeKeyFile, cityFile(d.city.ID), d.city.ID+".geojson")
	if !isNew {
		model = dir
	}
	keys, err := d.settingsFor(dir, model)
	if err != nil {
		return err
	}
	if keys["members"] = members; isNew {
		earlier, _ := keys["data_dir"].(string)
		maps.Copy(keys, table{"id": id, "monitor_listen": host.address(2), "data_dir": path.Join(cmp.Or(d.DataDir, path.Dir(cmp.Or(earlier, "/var/lib/tiffin/"))), id)})
		delete(keys, "listen")
		delete(keys, "raft_listen")
	}
	problems := []error{d.choosePayments(dir, keys)}
	if isNew || d.Renew {
		problems = append(problems, d.authority.issue(filepath.Join(dir, "node"), []string{configs.CellName(d.city.ID), host.Name}, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth))
	}
	problems = append(problems, d.writeShared(dir), writeTOML(filepath.Join(dir, nodeFile), keys))
	d.report.Nodes = append(d.report.Nodes, Node{ID: id, Host: strings.TrimSuffix(host.address(0), ":"+strconv.Itoa(usualPort)), Dir: dir, New: isNew, NeedsRestart: !isNew && before()})
	return errors.Join(problems...)
}

// choosePayments leaves no trace of the sandbox once there is a real key, or real orders would be paid with nothing.
func (d *deployment) choosePayments(dir string, keys table) (err error) {
	payments, _ := keys["payments"].(table)
	if payments == nil {
		payments = table{}
	}
	if keys["payments"] = payments; d.Sandbox != "" {
		delete(payments, "secret_key_file")
		maps.Copy(payments, table{"url": d.Sandbox, "secret_key": sandboxKey, "calls_per_second": 0})
	} else if d.stripeKey != nil {
		if payments["secret_key"] == sandboxKey {
			delete(payments, "url")
			delete(payments, "calls_per_second")
		}
		delete(payments, "secret_key")
		payments["secret_key_file"], err = stripeKeyFile, write(filepath.Join(dir, stripeKeyFile), d.stripeKey)
	}
	d.report.NeedsStripeKey = d.report.NeedsStripeKey || payments["secret_key_file"] == stripeKeyFile && !exists(filepath.Join(dir, stripeKeyFile))
	return err
}

func sharedFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // its node.toml has just been read
	for _, entry := range entries {
		if entry.Type().IsRegular() && !slices.Contains([]string{nodeFile, "node.pem", "node.key"}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}
