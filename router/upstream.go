package router

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

const eventStreamType = "text/event-stream"

// upstream is an event stream or a download that one node is sending. It runs on the node's session, because
// the buffers and deadlines of the pooled client do not suit a connection that may idle for an hour.
type upstream struct {
	node     *node
	conn     net.Conn
	messages messageReader
}

// openUpstream asks the city's nodes for a stream. If it returns no upstream but the outcome is answered,
// reply holds a node's refusal.
func (c *city) openUpstream(
	ctx context.Context,
	policy retryPolicy,
	request *fasthttp.Request,
	reply *fasthttp.Response,
) (*upstream, outcome) {
	var opened *upstream
	result := c.try(policy, func(n *node, timeout time.Duration) outcome {
		var err error
		opened, err = n.openUpstream(ctx, request, reply, timeout)
		switch {
		case opened != nil:
			return answered
		case ctx.Err() != nil: // the router is stopping, which is not the node's fault
			return notApplied
		}
		return c.recordAttempt(n, reply, err)
	})
	return opened, result
}

// openUpstream asks one node for a stream. If the node gives an ordinary reply instead, both results are nil.
func (n *node) openUpstream(
	ctx context.Context, request *fasthttp.Request, reply *fasthttp.Response, timeout time.Duration,
) (opened *upstream, err error) {
	deadline := time.Now().Add(timeout)
	conn, err := n.openStream(ctx, timeout)
	if err != nil {
		return nil, err
	}
	defer serve.CloseOnEnd(ctx, conn)()
	defer func() {
		if opened == nil {
			_ = conn.Close()
		}
	}()
	_ = conn.SetDeadline(deadline)
	request.URI().SetHost(n.address)
	if _, err := request.WriteTo(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	if err := reply.Header.Read(reader); err != nil {
		return nil, err
	}
	contentType := reply.Header.ContentType()
	isStreamed := bytes.HasPrefix(contentType, []byte(eventStreamType)) || string(contentType) == api.BackupType
	if reply.StatusCode() != fasthttp.StatusOK || !isStreamed {
		return nil, reply.ReadBody(reader, maxReplyBytes)
	}
	early, _ := reader.Peek(reader.Buffered())
	return &upstream{node: n, conn: conn, messages: messageReader{buffer: bytes.Clone(early)}}, nil
}
