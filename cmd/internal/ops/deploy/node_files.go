package deploy

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiffin/configs"
)

const (
	usualDataParent = "/var/lib/tiffin"
	dropInFile      = "systemd.conf"

	// foundingDays is how long a new city's empty nodes may found it. After that, empty nodes mean lost disks.
	foundingDays = 30
)

// plannedNode is a node's directory as it will be written.
type plannedNode struct {
	id, dir string
	host    Host
	isNew   bool
	source  string // the directory that its settings come from: its own, another node's, or "" in a new city
	keys    table
	files   map[string][]byte

	earlierMode, mode string // of its key for Stripe, before and after this run
	storeDir          string // its backup store, if that is a directory with an absolute path
}

// planNode reads a node's settings. A new node takes those of the model or, in a new city, the defaults.
func (d *deployment) planNode(id string, host Host, members []configs.Member, model string) (*plannedNode, error) {
	node := &plannedNode{id: id, dir: filepath.Join(d.Dir, id), host: host, source: model, files: map[string][]byte{}}
	node.isNew = !exists(filepath.Join(node.dir, nodeFile))
	if !node.isNew {
		node.source = node.dir
	}
	now := d.now.UTC().Truncate(time.Second)
	if node.source == "" {
		node.keys = table{
			"new_city_until": now.AddDate(0, 0, foundingDays),
			"city":           cityFile(d.city.ID),
			"payments":       table{"secret_key_file": stripeKeyFile},
			"tls":            table{"ca_file": "ca.pem", "cert_file": "node.pem", "key_file": "node.key"},
		}
	} else if err := readTOML(filepath.Join(node.source, nodeFile), &node.keys); err != nil {
		return nil, err
	}
	node.keys["members"] = members
	// A config that is older than this key is of a city that has existed.
	if node.keys["new_city_until"] == nil {
		node.keys["new_city_until"] = now
	}
	if node.isNew {
		parent := cmp.Or(d.DataDir, path.Dir(cmp.Or(text(node.keys, "data_dir"), usualDataParent+"/")))
		node.keys["id"] = id
		node.keys["monitor_listen"] = host.address(2)
		node.keys["data_dir"] = path.Join(parent, id)
		delete(node.keys, "listen")
		delete(node.keys, "raft_listen")
	}
	if d.DataDir != "" && node.dataDir() != path.Join(d.DataDir, id) {
		d.report.keptDataDirs = append(d.report.keptDataDirs, fmt.Sprintf("%s keeps its data_dir, %s", id, node.dataDir()))
	}
	return node, nil
}

func (n *plannedNode) dataDir() string { return path.Clean(text(n.keys, "data_dir")) }

// table returns one of the node's tables, and adds it if it is missing.
func (n *plannedNode) table(name string) table { return subtable(n.keys, name) }

// secret returns a secret that the node had before this run, or "" if it is not to be found on this machine.
func (n *plannedNode) secret(settings table, key string) string {
	file := text(settings, key+"_file")
	if file == "" || n.source == "" {
		return text(settings, key)
	}
	secret, _ := configs.ReadSecret(key, resolve(n.source, file))
	return secret
}

func (n *plannedNode) setSecret(settings table, key, file, secret string) {
	delete(settings, key)
	settings[key+"_file"] = file
	n.files[file] = []byte(secret + "\n")
}

func (d *deployment) writeNode(node *plannedNode) error {
	changed := watchForChanges(node.dir, nodeFile,
		stripeKeyFile, webhookSecretFile, storeSecretFile, backupKeyFile, metricsTokenFile, cityFile(d.city.ID), d.city.ID+".geojson")
	problems := []error{d.inheritFiles(node), d.guardMetrics(node.dir, node.keys), d.writeShared(node.dir)}
	node.files[dropInFile] = node.dropIn()
	for name, content := range node.files {
		problems = append(problems, write(filepath.Join(node.dir, name), content))
	}
	if node.isNew || d.Renew {
		names := []string{configs.CellName(d.city.ID), node.host.Name}
		err := d.authority.issue(filepath.Join(node.dir, "node"), names, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth)
		problems = append(problems, err)
	}
	// The config comes last, so that it never names a file that is not there yet.
	if err := errors.Join(problems...); err != nil {
		return err
	}
	err := writeTOML(filepath.Join(node.dir, nodeFile), node.keys)
	d.report.Nodes = append(d.report.Nodes, Node{
		ID:           node.id,
		Host:         strings.TrimSuffix(node.host.address(0), ":"+strconv.Itoa(usualPort)),
		Dir:          node.dir,
		New:          node.isNew,
		NeedsRestart: !node.isNew && changed(),
	})
	return err
}

// inheritFiles copies the model's secrets to a new node. In a new city, it takes the router's keys for tokens.
func (d *deployment) inheritFiles(node *plannedNode) error {
	if node.source != "" {
		return copyMissing(node.dir, node.source, sharedFiles(node.source)...)
	}
	var routerConfig struct {
		Auth configs.Auth `toml:"auth"`
	}
	from := filepath.Join(d.Dir, routerDir)
	if err := readTOML(filepath.Join(from, routerFile), &routerConfig); err != nil {
		return err
	}
	node.keys["auth"] = routerConfig.Auth
	secretFiles := slices.Concat(routerConfig.Auth.OtherSecretFiles, []string{routerConfig.Auth.SecretFile})
	secretFiles = slices.DeleteFunc(secretFiles, func(name string) bool { return !filepath.IsLocal(name) })
	return copyMissing(node.dir, from, secretFiles...)
}

func sharedFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // its node.toml has just been read, and any failure reported
	for _, entry := range entries {
		if entry.Type().IsRegular() && !slices.Contains([]string{nodeFile, "node.pem", "node.key"}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// dropIn returns the settings that open the node's directories to its systemd unit, which may otherwise
// write only under /var/lib/tiffin.
func (n *plannedNode) dropIn() []byte {
	settings := []byte("# Install this as /etc/systemd/system/tiffin-cell.service.d/tiffin.conf.\n[Service]\n")
	for _, dir := range []string{path.Dir(n.dataDir()), n.storeDir} {
		if path.IsAbs(dir) && !isWithin(usualDataParent, dir) {
			// With the minus sign, a store that is missing does not keep the node from starting.
			settings = fmt.Appendf(settings, "ReadWritePaths=%q\n", "-"+strings.ReplaceAll(dir, "%", "%%"))
		}
	}
	return settings
}
