package cluster

import (
	"cmp"
	"fmt"
	"net/url"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
)

// The sandbox takes any test key. A webhook only triggers a look-up, so its secret guards no money.
const (
	sandboxKey    = "sk_test_local"
	webhookSecret = "whsec_local"
)

// configure claims the directory and the ports, and describes every process.
func (c *Cluster) configure(cities []configs.City) error {
	dir, claim, err := claimDirectory(c.options.Dir)
	if err != nil {
		return err
	}
	c.dir = dir
	c.held = append(c.held, claim)
	if c.options.Prepare != nil {
		if err := c.options.Prepare(); err != nil {
			return err
		}
	}
	c.jwtSecret, err = dir.jwtSecret()
	if err != nil {
		return err
	}
	if err := dir.makeBackupKey(); err != nil {
		return err
	}
	if err := dir.moveOldSandbox(); err != nil {
		return err
	}
	router := configs.DefaultRouter()
	router.Auth.SecretFile = dir.secretFile()
	router.Limits = configs.CallerLimits{ClientTimeout: router.Limits.ClientTimeout}
	router.Listen, err = c.routerAddress()
	if err != nil {
		return err
	}
	sandboxAddress, err := c.freeAddress()
	if err != nil {
		return err
	}
	c.sandbox = c.newProcess("sandbox", sandboxAddress, "/livez",
		"sandbox", "--dir", dir.sandboxDir(), "--listen", sandboxAddress, "--webhook-secret", webhookSecret)
	for _, city := range cities {
		cell, err := c.configureCell(city)
		if err != nil {
			return err
		}
		router.Cells = append(router.Cells, cell)
		c.sandbox.args = append(c.sandbox.args, "--webhook", "http://"+router.Listen+"/cities/"+city.ID+"/stripe-events")
	}
	if c.options.TuneRouter != nil {
		c.options.TuneRouter(&router)
	}
	if err := configs.Save(dir.configFile("router"), router); err != nil {
		return err
	}
	c.router = c.newProcess("router", router.Listen, "/readyz", "router", "--config", dir.configFile("router"))
	c.client = client.New(c.router.url(), c.jwtSecret)
	return nil
}

func (c *Cluster) configureCell(city configs.City) (configs.Cell, error) {
	cell := configs.Cell{CityFile: city.File}
	var members []configs.Member
	for number := 1; number <= c.options.NodesPerCity; number++ {
		apiAddress, err := c.freeAddress()
		if err != nil {
			return cell, err
		}
		raftAddress, err := c.freeAddress()
		if err != nil {
			return cell, err
		}
		id := fmt.Sprintf("%s-%d", city.ID, number)
		node := c.newProcess(id, apiAddress, "/readyz", "cell", "--config", c.dir.configFile(id))
		node.city = city.ID
		c.nodes = append(c.nodes, node)
		cell.Nodes = append(cell.Nodes, node.url())
		members = append(members, configs.Member{ID: id, Raft: raftAddress, URL: node.url()})
	}
	for _, member := range members {
		if err := configs.Save(c.dir.configFile(member.ID), c.nodeConfig(member.ID, city, members)); err != nil {
			return cell, err
		}
	}
	return cell, c.beforeLaunch(members)
}

// beforeLaunch reads the configs back, so that the hook sees them as the nodes will.
func (c *Cluster) beforeLaunch(members []configs.Member) error {
	if c.options.BeforeLaunch == nil {
		return nil
	}
	var nodes []configs.Node
	for _, member := range members {
		node, err := configs.LoadNode(c.dir.configFile(member.ID))
		if err != nil {
			return err
		}
		nodes = append(nodes, node)
	}
	return c.options.BeforeLaunch(nodes)
}

func (c *Cluster) nodeConfig(id string, city configs.City, members []configs.Member) configs.Node {
	node := configs.DefaultNode()
	node.ID = id
	node.CityFile = city.File
	node.City = city
	node.DataDir = c.dir.dataDir(id)
	node.Members = append(node.Members, members...) // a copy, since Tune may change it
	node.Auth.SecretFile = c.dir.secretFile()
	node.Payments = configs.Payments{URL: c.sandbox.url(), SecretKey: sandboxKey, WebhookSecret: webhookSecret}
	// An earlier release would refuse these keys.
	if c.options.StartOn == "" {
		node.Payments.Multicapture = true
		node.Backup.URL = (&url.URL{Scheme: "file", Path: c.dir.backupsDir()}).String()
		node.Backup.KeyFile = c.dir.backupKeyFile()
	}
	node.Webhooks.AllowNetworks = []string{"127.0.0.0/8", "::1/128"}
	if c.options.Tune != nil {
		c.options.Tune(&node)
	}
	return node
}

func (c *Cluster) newProcess(id, address, readyPath string, args ...string) *process {
	binary := c.options.Binary
	if id != "sandbox" {
		binary = cmp.Or(c.options.StartOn, binary)
	}
	return &process{
		id:         id,
		address:    address,
		readyPath:  readyPath,
		binary:     binary,
		args:       args,
		logFile:    c.dir.logFile(id),
		relaunched: make(chan struct{}, 1),
	}
}

func (c *Cluster) routerAddress() (string, error) {
	if c.options.Port == 0 {
		return c.freeAddress()
	}
	return loopback(c.options.Port), checkChosenPort(c.options.Port)
}

func (c *Cluster) freeAddress() (string, error) {
	address, claim, err := claimFreePort()
	if err == nil {
		c.held = append(c.held, claim)
	}
	return address, err
}
