package httpd

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

const leaderTimeout = 8 * time.Second

var errNotLeader = refusal.New(refusal.Unavailable, "this node is not its city's leader, and cannot reach one")

func newLeaderClient(identity *configs.Identity, city string) *fasthttp.Client {
	return &fasthttp.Client{
		DialTimeout: func(address string, timeout time.Duration) (net.Conn, error) {
			conn, err := identity.Dial(context.Background(), city, address, timeout)
			if err != nil {
				return nil, errNotLeader
			}
			return conn, nil
		},
		MaxIdemponentCallAttempts: 1,
		MaxIdleConnDuration:       serve.IdleTimeout / 4,
		DisablePathNormalizing:    true,
	}
}

// passToLeader forwards the request of a caller who came straight to a follower. A router's request is refused instead,
// with the leader's address in a header. That saves the router a hop from then on, and rules out loops.
func (c *call) passToLeader() error {
	leader := c.node.Leader()
	alreadyForwarded := len(c.http.Request.Header.Peek(api.HeaderRequestID)) > 0
	if leader.ID == "" || leader.ID == c.config.ID || alreadyForwarded {
		return errNotLeader
	}
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, c.http, []byte(rand.Text()))
	request.URI().SetHost(configs.HostPort(leader.URL))
	request.SetBodyRaw(c.http.PostBody())
	err := c.leader.DoTimeout(request, &c.http.Response, max(leaderTimeout, c.route.Timeout))
	if err == nil {
		return nil
	}
	c.http.Response.Reset()
	if c.http.IsGet() || errors.Is(err, errNotLeader) || errors.Is(err, fasthttp.ErrNoFreeConns) {
		return errNotLeader
	}
	return refusal.New(refusal.OutcomeUnknown,
		"the leader did not answer, and the write may have been applied; repeat it with the same %s", api.HeaderIdempotencyKey)
}
