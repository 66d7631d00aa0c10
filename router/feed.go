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

// feed is a stream from one node. It has a connection of its own, on the trunk, since a pooled client's
// buffers and deadlines do not suit a connection that idles for an hour.
type feed struct {
	node     *node
	conn     net.Conn
	messages messageReader
}

// openFeed asks the city's nodes for a stream. With no feed and the outcome answered,
// reply holds a node's refusal.
func (c *city) openFeed(ctx context.Context, terms search, request *fasthttp.Request, reply *fasthttp.Response) (*feed, outcome) {
	var opened *feed
	result := c.try(terms, func(n *node, timeout time.Duration) outcome {
		var err error
		switch opened, err = n.openFeed(ctx, request, reply, timeout); {
		case opened != nil:
			return answered
		case ctx.Err() != nil: // the router is stopping, which is not the node's fault
			return notApplied
		}
		return c.judge(n, reply, err)
	})
	return opened, result
}

// openFeed returns neither a feed nor an error if the node gave an ordinary reply.
func (n *node) openFeed(ctx context.Context, request *fasthttp.Request, reply *fasthttp.Response, timeout time.Duration) (opened *feed, err error) {
	deadline := time.Now().Add(timeout)
	conn, err := n.openStrand(ctx, timeout)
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
	if kind := reply.Header.ContentType(); reply.StatusCode() != fasthttp.StatusOK || !bytes.HasPrefix(kind, []byte(eventStreamType)) && string(kind) != api.BackupType {
		return nil, reply.ReadBody(reader, maxReplyBytes)
	}
	early, _ := reader.Peek(reader.Buffered())
	return &feed{node: n, conn: conn, messages: messageReader{buffer: bytes.Clone(early)}}, nil
}
