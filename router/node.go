package router

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/serve"
)

const (
	maxConnsPerNode = 4096 // for requests; each stream has its own besides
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
	client  *fasthttp.HostClient
	log     *slog.Logger

	down    atomic.Bool
	probing atomic.Bool
}

func newNode(url string, log *slog.Logger) *node {
	address := strings.TrimPrefix(url, "http://")
	return &node{
		url:     url,
		address: address,
		log:     log.With("node", url),
		client: &fasthttp.HostClient{
			Addr:                      address,
			DialTimeout:               dial,
			MaxConns:                  maxConnsPerNode,
			MaxIdleConnDuration:       serve.IdleTimeout / 4,
			MaxIdemponentCallAttempts: 1,
			MaxResponseBodySize:       maxReplyBytes,
			DisablePathNormalizing:    true,
			NoDefaultUserAgentHeader:  true,
			SecureErrorLogMessage:     true,
		},
	}
}

// dial stands in for fasthttp's dialler, which knows only IPv4 and caches names.
func dial(address string, timeout time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", address, timeout)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoConnection, err)
	}
	return conn, nil
}

func (n *node) send(request *fasthttp.Request, reply *fasthttp.Response, timeout time.Duration) error {
	request.URI().SetHost(n.address)
	return n.client.DoTimeout(request, reply, timeout)
}

func (n *node) markDown(cause error) {
	// After a restart every pooled connection is stale, and each would cost an attempt.
	n.client.CloseIdleConnections()
	if !n.down.Swap(true) {
		n.log.Warn("a node does not answer", "cause", cause)
	}
}

// usable tells whether the node is up. If it is not, it has the node probed.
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
	var request fasthttp.Request
	request.SetRequestURI("/livez")
	if n.send(&request, &fasthttp.Response{}, timeout) != nil {
		// A refused connection fails at once, and must not be dialled again for every request.
		time.AfterFunc(roundPause, func() { n.probing.Store(false) })
		return
	}
	n.down.Store(false)
	n.probing.Store(false)
	n.log.Info("a node answers again")
}
