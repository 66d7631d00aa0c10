package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const booksTimeout = time.Minute

// Info says where everything is. It is the content of demo.json.
type Info struct {
	Router    string     `json:"router"`
	Sandbox   string     `json:"sandbox"`
	JWTSecret string     `json:"jwtSecret"`
	Nodes     []NodeInfo `json:"nodes"`
}

// NodeInfo is one node. A dead one has the PID that it last had.
type NodeInfo struct {
	City   string `json:"city"`
	ID     string `json:"id"`
	URL    string `json:"url"`
	PID    int    `json:"pid"`
	Config string `json:"config"`
}

// Info describes the cluster as it is now.
func (c *Cluster) Info() Info {
	info := Info{Router: c.router.url(), Sandbox: c.sandbox.url(), JWTSecret: c.jwtSecret}
	for _, node := range c.nodes {
		info.Nodes = append(info.Nodes, NodeInfo{
			City:   node.city,
			ID:     node.id,
			URL:    node.url(),
			PID:    node.current().os.Pid,
			Config: c.dir.configFile(node.id),
		})
	}
	return info
}

// Client is a client of the router. Stop closes it.
func (c *Cluster) Client() *client.Client { return c.client }

// Direct returns a client of one process, which bypasses the router and waits a second for each reply.
func (c *Cluster) Direct(id string) *client.Client {
	p, err := c.process(id)
	if err != nil {
		return client.Over(func(*fasthttp.Request, *fasthttp.Response) error { return err }, c.jwtSecret)
	}
	return p.direct(c.jwtSecret, probeTimeout)
}

// LogFile is the file that a process prints to, across its restarts.
func (c *Cluster) LogFile(id string) string { return c.dir.logFile(id) }

// Status asks a node for its own view of its cell.
func (c *Cluster) Status(nodeID string) (api.NodeStatus, error) {
	var status api.NodeStatus
	node, err := c.process(nodeID)
	if err != nil {
		return status, err
	}
	operator := node.direct(c.jwtSecret, probeTimeout).As(order.Operator, "cluster")
	err = operator.Do(http.MethodGet, "/status", "", nil, &status)
	return status, err
}

// Leader waits until a city has a leader.
func (c *Cluster) Leader(ctx context.Context, city string) (nodeID string, err error) {
	if !slices.ContainsFunc(c.nodes, func(node *process) bool { return node.city == city }) {
		return "", fmt.Errorf("the cluster has no city %q", city)
	}
	for {
		if leader := c.leaderNow(city); leader != "" {
			return leader, nil
		}
		select {
		case <-ctx.Done():
			return "", fmt.Errorf("wait for a leader in %s: %w", city, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// leaderNow accepts only a node that says it leads in the newest term. Followers go on naming
// a dead leader for a while, and a deposed one may not have heard yet.
func (c *Cluster) leaderNow(city string) (leader string) {
	var newestTerm uint64
	for _, node := range c.nodes {
		if node.city != city {
			continue
		}
		status, err := c.Status(node.id)
		if err != nil || status.Term < newestTerm {
			continue
		}
		if status.Term > newestTerm {
			newestTerm = status.Term
			leader = ""
		}
		if status.Role == "leader" {
			leader = node.id
		}
	}
	return leader
}

// Books gives the sandbox's payments for one order or, with "", for all.
func (c *Cluster) Books(orderID string) (sandbox.Books, error) {
	path := "/sandbox/payments"
	if orderID != "" {
		path += "?order=" + url.QueryEscape(orderID)
	}
	var books sandbox.Books
	err := c.sandbox.direct("", booksTimeout).Anyone().Do(http.MethodGet, path, "", nil, &books)
	return books, err
}

// process finds a node by its id, or "router" or "sandbox".
func (c *Cluster) process(id string) (*process, error) {
	for _, p := range c.processes() {
		if p.id == id {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the cluster has no process %q", id)
}

// Death is why a process is not running, or "" if it is.
func (c *Cluster) Death(id string) (cause string) {
	p, err := c.process(id)
	if err != nil {
		return err.Error()
	}
	if inst := p.current(); inst.hasExited() {
		return inst.cause
	}
	return ""
}
