package serve

import (
	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// bodyLimits finds a request's limit from its head, so that a body which is too large is never read.
type bodyLimits struct {
	// mux matches paths as the server's own does. Each of its handlers only notes its route's limit.
	mux *router.Router
}

type limitKey struct{}

func newBodyLimits(routes []*api.Route) bodyLimits {
	mux := router.New()
	for _, route := range routes {
		mux.Handle(route.Method, route.Pattern(), func(ctx *fasthttp.RequestCtx) { ctx.SetUserValue(limitKey{}, route.BodyLimit) })
	}
	return bodyLimits{mux}
}

// configure is called between a request's head and its body.
func (b bodyLimits) configure(head *fasthttp.RequestHeader) fasthttp.RequestConfig {
	const chunked = -1
	limit := api.TinyBodyBytes
	// Most bodies fit every route, and need no look-up.
	if length := head.ContentLength(); length > limit || length == chunked {
		limit, _ = b.of(head)
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: limit}
}

// of returns the limit of the route that a request is for, or the usual limit if it is for none.
func (b bodyLimits) of(head *fasthttp.RequestHeader) (limit int, hasRoute bool) {
	var probe fasthttp.RequestCtx
	head.CopyTo(&probe.Request.Header)
	noteLimit, _ := b.mux.Lookup(string(head.Method()), string(probe.URI().PathOriginal()), nil)
	if noteLimit == nil {
		return api.UsualBodyBytes, false
	}
	noteLimit(&probe)
	return probe.UserValue(limitKey{}).(int), true
}

// refusalOf explains why a body was not read.
func (b bodyLimits) refusalOf(head *fasthttp.RequestHeader) error {
	// The server has forgotten the head of a request whose body came in chunks.
	if head.ContentLength() <= 0 {
		return refusal.New(refusal.TooLarge, "body: passes the limit that /openapi.json gives for this route")
	}
	limit, hasRoute := b.of(head)
	if !hasRoute {
		return refusal.New(refusal.TooLarge, "body: passes the limit of %d bytes, since no route with this method and path takes more", limit)
	}
	return bodyTooLarge(limit)
}

func bodyTooLarge(limit int) error {
	return refusal.New(refusal.TooLarge, "body: passes the limit of %d bytes", limit)
}
