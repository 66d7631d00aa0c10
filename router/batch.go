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

const (
	maxBatchEntries = 256
	maxEntryBytes   = 2 << 10 // a request's token and body together
)

// batcher sends requests of one kind that arrive at about the same time to a node as one request.
// A request never waits for a batch to fill, only for the previous batch to return. The node gets each
// request after its caller sent it, so a batched read is as fresh as a read on its own.
type batcher struct {
	uri string

	mu             sync.Mutex
	singleInFlight bool // a request is under way outside any batch
	sending        bool // the goroutine that sends batches is running
	next           *batch
}

type batch struct {
	body    []byte
	count   int
	done    chan struct{}
	answers [][]byte // valid once done is closed
}

// batchers holds a city's batcher for each kind of request that can be batched.
type batchers struct {
	positions   batcher
	orders      batcher
	staleOrders batcher
}

func newBatchers() *batchers {
	return &batchers{
		positions:   batcher{uri: api.PositionsPath},
		orders:      batcher{uri: api.OrdersPath},
		staleOrders: batcher{uri: api.OrdersPath + "?stale=true"},
	}
}

// forRequest returns the batcher for a request, or nil if the request must be forwarded by itself.
func (b *batchers) forRequest(ctx *fasthttp.RequestCtx, route *api.Route) *batcher {
	if len(serve.IdempotencyKey(ctx)) > api.MaxKeyBytes {
		return nil // a node refuses it, but would not see the key in a batch
	}
	query := ctx.URI().QueryString()
	switch {
	case route.Batch == api.BatchOfPositions:
		return &b.positions
	case route.Batch == api.BatchOfOrders && len(query) == 0:
		return &b.orders
	case route.Batch == api.BatchOfOrders && string(query) == "stale=true":
		return &b.staleOrders
	}
	return nil
}

// answer replies to a request from a batch. It calls forward instead if there is no other request to
// batch it with, if the city has an outage, or if the batch does not bring a plain success.
func (b *batcher) answer(ctx *fasthttp.RequestCtx, c *city, forward func()) {
	token, isBearer := bytes.CutPrefix(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte("Bearer "))
	if !isBearer || len(token)+len(ctx.PostBody()) > maxEntryBytes || c.outage.current.Load() != nil {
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
		serve.SetJSONType(ctx)
		ctx.Response.SetBodyRaw(joined.answers[place])
	default:
		ctx.SetStatusCode(fasthttp.StatusNoContent)
	}
}

// join adds a request to the next batch, and returns that batch and the request's place in it. The batch is
// nil if it is full, or if nothing else is under way. In the latter case isAlone is true, and the caller
// must call leave once it has forwarded the request.
func (b *batcher) join(c *city, token []byte, id string, body []byte) (joined *batch, place int, isAlone bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.singleInFlight && !b.sending:
		b.singleInFlight = true
		return nil, 0, true
	case b.next == nil:
		b.next = &batch{body: make([]byte, 0, 8<<10), done: make(chan struct{})}
	case b.next.count == maxBatchEntries:
		return nil, 0, false
	}
	b.next.count++
	b.next.body = msgp.AppendBytes(b.next.body, token)
	b.next.body = msgp.AppendBytes(b.next.body, []byte(id))
	b.next.body = msgp.AppendBytes(b.next.body, body)
	if !b.sending {
		b.sending = true
		go b.send(c)
	}
	return b.next, b.next.count - 1, false
}

func (b *batcher) leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.singleInFlight = false
}

// send sends one batch after another until no request is waiting.
func (b *batcher) send(c *city) {
	for {
		runtime.Gosched() // lets requests that are about to join do so
		b.mu.Lock()
		full := b.next
		b.next = nil
		b.sending = full != nil
		b.mu.Unlock()
		if full == nil {
			return
		}
		full.answers = splitAnswers(c.askOnce(fasthttp.MethodPost, b.uri, full.body))
		close(full.done)
	}
}

// splitAnswers cuts a node's reply to a batch into one answer for each request.
func splitAnswers(reply []byte) (answers [][]byte) {
	for {
		answer, rest, err := msgp.ReadBytesZC(reply)
		if err != nil {
			return answers
		}
		answers = append(answers, answer)
		reply = rest
	}
}

// askOnce sends a request to the preferred node, with no retry. It returns the body of a 200 reply, or nil.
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
	if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		return nil // the node is healthy, and must not be marked down
	}
	result := c.recordAttempt(n, reply, err)
	if result != answered || reply.StatusCode() != fasthttp.StatusOK {
		return nil
	}
	return bytes.Clone(reply.Body())
}
