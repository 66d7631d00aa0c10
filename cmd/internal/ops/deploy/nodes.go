package deploy

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tiffin/configs"
)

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
	number        int
	monitorListen string
}

// findNodes lists a city's nodes in the order of their numbers. last is the highest number ever used.
func findNodes(dir, city string) (nodes []existingNode, last int, err error) {
	entries, _ := os.ReadDir(dir) // the directory may not exist yet
	for _, entry := range entries {
		name, retired := strings.CutSuffix(entry.Name(), retiredSuffix)
		suffix, ours := strings.CutPrefix(name, city+"-")
		number, parseErr := strconv.Atoi(suffix)
		file := filepath.Join(dir, entry.Name(), nodeFile)
		if !ours || parseErr != nil || !exists(file) {
			continue
		}
		var node configs.Node
		if err := readTOML(file, &node); err != nil {
			return nil, 0, err
		}
		last = max(last, number)
		if !retired {
			nodes = append(nodes, existingNode{node.Self(), number, node.MonitorListen})
		}
	}
	slices.SortFunc(nodes, func(a, b existingNode) int { return a.number - b.number })
	return nodes, last, nil
}

// nameNodes gives each known host the id that it had, and each new host an id that was never used.
// model is the directory of a node that stays, from which new nodes copy their settings, or "" in a new city.
func (d *deployment) nameNodes() (members []configs.Member, model string, err error) {
	nodes, last, err := findNodes(d.Dir, d.city.ID)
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
