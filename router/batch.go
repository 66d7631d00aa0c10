package router

import (
	"bytes"
	"errors"
	"runtime"
	"sync"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

const mostInBatch, mostEntryBytes = 256, 2 << 10

// batcher passes on together the requests of one kind that come at about the same time. None waits for more to come, only for
// the batch before. Each is answered by a node that got it after its caller had sent it, so a read is as fresh as one on its own.
type batcher struct {
	uri string

	mu      sync.Mutex
	alone   bool // one is under way by itself
	sending bool
	next    *batch
}

type batch struct {
	body    []byte
	count   int
	done    chan struct{}
	answers [][]byte // once done
}

// batchers is a city's.
type batchers struct{ positions, orders, staleOrders batcher }

func newBatchers() *batchers {
	return &batchers{positions: batcher{uri: api.PositionsPath}, orders: batcher{uri: api.OrdersPath}, staleOrders: batcher{uri: api.OrdersPath + "?stale=true"}}
}

// of is nil for a request that goes by itself.
func (b *batchers) of(ctx *fasthttp.RequestCtx, route *api.Route) *batcher {
	switch query := ctx.URI().QueryString(); {
	case len(serve.IdempotencyKey(ctx)) > api.MaxKeyBytes:
	case route.Name == "reportPosition":
		return &b.positions
	case route.Name == "getOrder" && len(query) == 0:
		return &b.orders
	case route.Name == "getOrder" && string(query) == "stale=true":
		return &b.staleOrders
	}
	return nil
}

// answer calls forward if the city is quiet or in trouble, and for whatever does not simply succeed.
func (b *batcher) answer(ctx *fasthttp.RequestCtx, c *city, forward func()) {
	token, isBearer := bytes.CutPrefix(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte("Bearer "))
	if !isBearer || len(token)+len(ctx.PostBody()) > mostEntryBytes || c.outage.current.Load() != nil {
		forward()
		return
	}
	joined, place, isAlone := b.join(c, token, serve.Param(ctx, "id"), ctx.PostBody())
	if isAlone {
		defer b.leave()
	} else if joined != nil {
		<-joined.done
	}
	switch {
	case joined == nil || place >= len(joined.answers) || len(joined.answers[place]) == 0:
		forward()
	case ctx.IsGet():
		serve.IsJSON(ctx)
		ctx.Response.SetBodyRaw(joined.answers[place])
	default:
		ctx.SetStatusCode(fasthttp.StatusNoContent)
	}
}

func (b *batcher) join(c *city, token []byte, id string, body []byte) (joined *batch, place int, isAlone bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.alone && !b.sending:
		b.alone = true
		return nil, 0, true
	case b.next == nil:
		b.next = &batch{body: make([]byte, 0, 8<<10), done: make(chan struct{})}
	case b.next.count == mostInBatch:
		return nil, 0, false
	}
	b.next.count++
	b.next.body = msgp.AppendBytes(msgp.AppendBytes(msgp.AppendBytes(b.next.body, token), []byte(id)), body)
	if !b.sending {
		b.sending = true
		go b.send(c)
	}
	return b.next, b.next.count - 1, false
}

func (b *batcher) leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.alone = false
}

func (b *batcher) send(c *city) {
	for {
		runtime.Gosched() // for those who are about to join
		b.mu.Lock()
		full := b.next
		b.next, b.sending = nil, full != nil
		b.mu.Unlock()
		if full == nil {
			return
		}
		for answer, rest, err := msgp.ReadBytesZC(c.askOnce(fasthttp.MethodPost, b.uri, full.body)); err == nil; answer, rest, err = msgp.ReadBytesZC(rest) {
			full.answers = append(full.answers, answer)
		}
		close(full.done)
	}
}

// askOnce gives the body of a 200 from the node that is first in line, or nil.
func (c *city) askOnce(method, uri string, body []byte) []byte {
	n := c.next(nil)
	if n == nil {
		return nil
	}
	request, reply := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(reply)
	request.Header.SetMethod(method)
	request.SetRequestURI(uri)
	request.SetBodyRaw(body)
	err := n.send(request, reply, c.timing.attemptTimeout)
	if errors.Is(err, fasthttp.ErrBodyTooLarge) || c.judge(n, reply, err) != answered || reply.StatusCode() != fasthttp.StatusOK {
		return nil
	}
	return bytes.Clone(reply.Body())
}
