package router

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/semaphore"

	"tiffin/configs"
	"tiffin/httpd/serve"
)

const (
	maxConnsPerNode = 4096 // for ordinary requests; streams share one more
	maxReplyBytes   = 64 << 20
)

// errNoConnection marks the failures that come before any byte of a request is sent.
var errNoConnection = errors.New("cannot connect")

// node is one member of a cell, with its own pool of connections.
//
// A node that fails to answer is down, and gets no request until it has answered a
// probe. So only the probe waits on a frozen node, and callers do not.
type node struct {
	url     string
	address string
	connect func(ctx context.Context, timeout time.Duration) (net.Conn, error)
	client  *fasthttp.HostClient
	log     *slog.Logger

	down    atomic.Bool
	probing atomic.Bool

	begun, ended atomic.Uint64 // counts of callers' requests
	conns        sync.Map      // every open *pooledConn, idle or not

	session      atomic.Pointer[serve.Session]
	sessionSetup *semaphore.Weighted // held while a session is set up

	// What watchForFrozenNodes saw at its last check.
	endedBefore uint64
	wasWaiting  bool
}

func newNode(url, city string, identity *configs.Identity, log *slog.Logger) *node {
	address := configs.HostPort(url)
	n := &node{url: url, address: address, log: log.With("node", url), sessionSetup: semaphore.NewWeighted(1)}
	n.connect = func(ctx context.Context, timeout time.Duration) (net.Conn, error) {
		return identity.Dial(ctx, city, address, timeout)
	}
	n.client = &fasthttp.HostClient{
		Addr:                      address,
		DialTimeout:               n.dial,
		MaxConns:                  maxConnsPerNode,
		MaxIdleConnDuration:       serve.IdleTimeout / 4,
		MaxIdemponentCallAttempts: 1,
		MaxResponseBodySize:       maxReplyBytes,
		DisablePathNormalizing:    true,
		NoDefaultUserAgentHeader:  true,
		SecureErrorLogMessage:     true,
	}
	return n
}

// dial stands in for fasthttp's dialler, which knows only IPv4 and caches names.
func (n *node) dial(_ string, timeout time.Duration) (net.Conn, error) {
	conn, err := n.connect(context.Background(), timeout)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoConnection, err)
	}
	pooled := &pooledConn{Conn: conn, node: n}
	n.conns.Store(pooled, nil)
	return pooled, nil
}

type pooledConn struct {
	net.Conn
	node *node
}

func (c *pooledConn) Close() error {
	c.node.conns.Delete(c)
	return c.Conn.Close()
}

// hangUp fails every request that waits on the node. fasthttp has no other way to cancel one.
func (n *node) hangUp() {
	n.closeSession()
	for conn := range n.conns.Range {
		_ = conn.(*pooledConn).Close()
	}
}

func (n *node) send(request *fasthttp.Request, reply *fasthttp.Response, timeout time.Duration) error {
	n.begun.Add(1)
	defer n.ended.Add(1)
	request.URI().SetHost(n.address)
	return n.client.DoTimeout(request, reply, timeout)
}

// getLivez requests /livez, whose reply names the leader and the voters.
func (n *node) getLivez(reply *fasthttp.Response, timeout time.Duration) error {
	var request fasthttp.Request
	request.SetRequestURI("/livez")
	request.URI().SetHost(n.address)
	return n.client.DoTimeout(&request, reply, timeout)
}

func (n *node) markDown(cause error) {
	// After a restart every pooled connection is stale, and each would cost an attempt.
	n.client.CloseIdleConnections()
	wasDown := n.down.Swap(true)
	if !wasDown {
		n.log.Warn("a node does not answer", "cause", cause)
	}
}

// usable reports whether the node is up. If it is down, a probe is started in the background.
func (n *node) usable(probeTimeout time.Duration) bool {
	if !n.down.Load() {
		return true
	}
	if n.probing.CompareAndSwap(false, true) {
		go n.probe(probeTimeout)
	}
	return false
}

func (n *node) probe(timeout time.Duration) {
	if n.getLivez(new(fasthttp.Response), timeout) != nil {
		// A refused connection fails at once, and must not be dialled again for every request.
		time.AfterFunc(roundPause, func() { n.probing.Store(false) })
		return
	}
	n.down.Store(false)
	n.probing.Store(false)
	n.log.Info("a node answers again")
}
