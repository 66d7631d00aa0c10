package deploy

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tiffin/configs"
	"tiffin/configs/prometheus"
)

const (
	prometheusDir    = "prometheus"
	metricsTokenFile = "metrics.token"

	// routersMark opens the list of routers. Only an operator knows on how many hosts the router's directory runs.
	routersMark = "# tiffin init --router-names replaces this file; delete this line to keep a list of your own.\n"
)

const scrapeConfig = `# tiffin init writes this file again at every run. Start Prometheus with it, or copy
# its jobs into your own. alerts.yml relies on their names, and on each city's label.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: tiffin-router
    authorization: { credentials_file: metrics.token }
    file_sd_configs:
      - files: [routers.yml]

  - job_name: tiffin-cell
    authorization: { credentials_file: metrics.token }
    # Nodes send a city label too, which would otherwise be renamed.
    honor_labels: true
    static_configs:
`

// guardMetrics gives a process the deployment's token for metrics, unless the operator has given it another.
// If every copy of the token has been deleted, it makes a new one.
func (d *deployment) guardMetrics(dir string, keys table) error {
	named := text(keys, "metrics_token_file")
	if named != "" && (named != metricsTokenFile || exists(filepath.Join(dir, named))) {
		return nil
	}
	original := filepath.Join(d.Dir, prometheusDir, metricsTokenFile)
	if !exists(original) {
		token, err := os.ReadFile(filepath.Join(d.Dir, routerDir, metricsTokenFile))
		if err != nil {
			token = []byte(rand.Text() + rand.Text() + "\n")
		}
		if err := write(original, token); err != nil {
			return err
		}
	}
	if exists(filepath.Join(dir, nodeFile)) || exists(filepath.Join(dir, routerFile)) {
		d.report.MetricsNowNeedToken = true
	}
	keys["metrics_token_file"] = metricsTokenFile
	return copyMissing(dir, filepath.Dir(original), metricsTokenFile)
}

// writePrometheus writes a directory from which Prometheus can watch every city and the router.
func (d *deployment) writePrometheus(routerKeys table) error {
	config := []byte(scrapeConfig)
	for _, cell := range d.cells {
		nodes, _, err := findNodes(d.Dir, cell.City.ID)
		if err != nil {
			return err
		}
		var targets []string
		for _, node := range nodes {
			host, _, _ := net.SplitHostPort(configs.HostPort(node.URL))
			targets = append(targets, targetsAt(node.monitorListen, host)...)
		}
		config = fmt.Appendf(config, "      - targets: [%s]\n        labels: { city: %q }\n", strings.Join(targets, ", "), cell.City.ID)
	}
	dir := filepath.Join(d.Dir, prometheusDir)
	problems := []error{
		write(filepath.Join(dir, "prometheus.yml"), config),
		write(filepath.Join(dir, "alerts.yml"), prometheus.Alerts),
	}
	if from := filepath.Join(d.Dir, routerDir); exists(filepath.Join(from, metricsTokenFile)) {
		problems = append(problems, copyMissing(dir, from, metricsTokenFile))
	}
	routers := filepath.Join(dir, "routers.yml")
	// Only --router-names changes the list. The router's certificate may by now be a public one, with none of its addresses.
	previous, err := os.ReadFile(routers)
	if err != nil || len(d.RouterNames) > 0 && bytes.HasPrefix(previous, []byte(routersMark)) {
		targets := targetsAt(text(routerKeys, "monitor_listen"), d.routerHosts(routerKeys)...)
		problems = append(problems, write(routers, fmt.Appendf(nil, "%s- targets: [%s]\n", routersMark, strings.Join(targets, ", "))))
	}
	return errors.Join(problems...)
}

// routerHosts guesses where the routers run: at the addresses in their certificate, or else under its first name.
func (d *deployment) routerHosts(routerKeys table) []string {
	names := d.RouterNames
	if https, servesHTTPS := routerKeys["https"].(table); servesHTTPS && len(names) == 0 {
		if certificate := d.readRouterCertificate(text(https, "cert_file")); certificate != nil {
			names = slices.DeleteFunc(namesOf(certificate), func(name string) bool { return strings.HasPrefix(name, "*") })
		}
	}
	addresses := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return net.ParseIP(name) == nil })
	if len(addresses) > 0 {
		return addresses
	}
	return []string{cmp.Or(cmp.Or(names...), "127.0.0.1")}
}

// targetsAt returns the quoted addresses at which a listener is reached. One on every interface is reached on each of hosts.
func targetsAt(listen string, hosts ...string) (targets []string) {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return nil
	}
	if host != "" && !net.ParseIP(host).IsUnspecified() {
		hosts = []string{host}
	}
	for _, host := range hosts {
		targets = append(targets, strconv.Quote(net.JoinHostPort(host, port)))
	}
	return targets
}
