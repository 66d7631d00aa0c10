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

const usualPort, nodeFile = 7000, "node.toml"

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
		return fmt.Errorf("a cell has 1, 3 or 5 hosts, not %d", count)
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

// nameNodes gives a host the id that it had, and a new host one that no node has had. model is the directory of an earlier node, if any.
func (d *deployment) nameNodes() (members []configs.Member, model string, err error) {
	entries, _ := os.ReadDir(d.Dir) // which may not exist yet
	ids, last := map[string]string{}, 0
	for _, entry := range entries {
		suffix, ours := strings.CutPrefix(entry.Name(), d.city.ID+"-")
		number, notNumber := strconv.Atoi(suffix)
		if dir := filepath.Join(d.Dir, entry.Name()); ours && notNumber == nil && exists(filepath.Join(dir, nodeFile)) {
			var node configs.Node
			if err := readTOML(filepath.Join(dir, nodeFile), &node); err != nil {
				return nil, "", err
			}
			if ids[node.Self().URL] = node.ID; number > last {
				last, model = number, dir
			}
		}
	}
	for _, host := range d.Hosts {
		member := host.Member("", "https")
		if member.ID = ids[member.URL]; member.ID == "" {
			last++
			member.ID = fmt.Sprintf("%s-%d", d.city.ID, last)
		}
		members = append(members, member)
	}
	return members, model, nil
}

// writeNode gives a new node the settings and the secrets of the model.
func (d *deployment) writeNode(id string, host Host, members []configs.Member, model string) error {
	dir := filepath.Join(d.Dir, id)
	keys := table{
		"city": cityFile(d.city.ID), "auth": table{"jwt_secret_file": signingKeyFile}, "payments": table{"secret_key_file": stripeKeyFile},
		"tls": table{"ca_file": "ca.pem", "cert_file": "node.pem", "key_file": "node.key"},
	}
	isNew := !exists(filepath.Join(dir, nodeFile))
	if !isNew {
		model = dir
	}
	if model != "" {
		keys = table{}
		if err := errors.Join(readTOML(filepath.Join(model, nodeFile), &keys), copyMissing(dir, model, sharedFiles(model)...)); err != nil {
			return err
		}
	}
	if keys["members"] = members; isNew {
		earlier, _ := keys["data_dir"].(string)
		maps.Copy(keys, table{"id": id, "monitor_listen": host.address(2), "data_dir": path.Join(cmp.Or(d.DataDir, path.Dir(cmp.Or(earlier, "/var/lib/tiffin/"))), id)})
		delete(keys, "listen")
		delete(keys, "raft_listen")
	}
	var problems []error
	if d.Sandbox != "" {
		keys["payments"] = table{"url": d.Sandbox, "secret_key": "sk_test_local"}
	} else if d.stripeKey != nil {
		problems = append(problems, write(filepath.Join(dir, stripeKeyFile), d.stripeKey))
	}
	if isNew || d.Renew {
		problems = append(problems, d.authority.issue(filepath.Join(dir, "node"), []string{configs.CellName(d.city.ID), host.Name}, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth))
	}
	payments, _ := keys["payments"].(table)
	d.report.NeedsStripeKey = d.report.NeedsStripeKey || payments["secret_key_file"] == stripeKeyFile && !exists(filepath.Join(dir, stripeKeyFile))
	d.report.Nodes = append(d.report.Nodes, Node{ID: id, Host: strings.TrimSuffix(host.address(0), ":"+strconv.Itoa(usualPort)), Dir: dir, New: isNew})
	return errors.Join(append(problems, d.writeShared(dir), writeTOML(filepath.Join(dir, nodeFile), keys))...)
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
