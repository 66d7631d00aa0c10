package serve

import (
	"errors"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Encode is the JSON of a reply.
func Encode(reply any) []byte { return api.AppendJSON(nil, reply) }

// Reply answers with JSON.
func Reply(ctx *fasthttp.RequestCtx, status int, reply any) {
	ReplyWith(ctx, status, func(text []byte) []byte { return api.AppendJSON(text, reply) })
}

// ReplyWith answers with the JSON that a function appends, to a buffer that is used again.
func ReplyWith(ctx *fasthttp.RequestCtx, status int, appendJSON func([]byte) []byte) {
	ctx.SetStatusCode(status)
	IsJSON(ctx)
	ctx.Response.SwapBody(append(appendJSON(ctx.Response.SwapBody(nil)[:0]), '\n'))
}

var noSniffing = [2][]byte{[]byte("X-Content-Type-Options"), []byte("nosniff")}

// IsJSON gives a reply its type.
func IsJSON(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType("application/json")
	ctx.Response.Header.SetCanonical(noSniffing[0], noSniffing[1])
}

// Refuse answers with a problem. An error that is neither a problem nor a refusal is
// Tiffin's own fault, and its text is not shown.
func Refuse(ctx *fasthttp.RequestCtx, err error) {
	problem, ok := errors.AsType[*api.Problem](err)
	if !ok {
		refused, ok := errors.AsType[*refusal.Error](err)
		if !ok {
			refused = refusal.New(refusal.Internal, "the request could not be served")
		}
		problem = api.ProblemOf(refused)
	}
	Reply(ctx, problem.Status, problem)
	ctx.SetContentType("application/problem+json")
	switch problem.Status {
	case fasthttp.StatusUnauthorized:
		ctx.Response.Header.Set(fasthttp.HeaderWWWAuthenticate, "Bearer")
	case fasthttp.StatusServiceUnavailable, fasthttp.StatusTooManyRequests:
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, "1")
	}
}

// Tag gives a 200 its ETag, and makes it a 304 if that is among those that the caller has.
func Tag(ctx *fasthttp.RequestCtx, etag, ifNoneMatch string) {
	ctx.Response.Header.Set(fasthttp.HeaderETag, etag)
	if ifNoneMatch == "*" || strings.Contains(ifNoneMatch, etag) {
		ctx.SetStatusCode(fasthttp.StatusNotModified)
		ctx.Response.ResetBody()
	}
}
