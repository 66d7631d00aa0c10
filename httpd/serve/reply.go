package serve

import (
	"errors"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Encode returns the JSON of a reply.
func Encode(reply any) []byte { return api.AppendJSON(nil, reply) }

// Reply answers with JSON.
func Reply(ctx *fasthttp.RequestCtx, status int, reply any) {
	ReplyWith(ctx, status, func(text []byte) []byte { return api.AppendJSON(text, reply) })
}

// ReplyWith answers with the JSON that appendJSON writes. The buffer is the response's own, and is reused.
func ReplyWith(ctx *fasthttp.RequestCtx, status int, appendJSON func([]byte) []byte) {
	ctx.SetStatusCode(status)
	SetJSONType(ctx)
	body := ctx.Response.SwapBody(nil)[:0]
	body = appendJSON(body)
	ctx.Response.SwapBody(append(body, '\n'))
}

var (
	contentTypeOptions = []byte("X-Content-Type-Options")
	noSniff            = []byte("nosniff")
)

// SetJSONType marks a reply as JSON, and forbids browsers to guess another type.
func SetJSONType(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType("application/json")
	ctx.Response.Header.SetCanonical(contentTypeOptions, noSniff)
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

// SetETag sets a 200 reply's ETag, and turns the reply into a 304 if ifNoneMatch names that tag.
func SetETag(ctx *fasthttp.RequestCtx, etag, ifNoneMatch string) {
	ctx.Response.Header.Set(fasthttp.HeaderETag, etag)
	if ifNoneMatch == "*" || strings.Contains(ifNoneMatch, etag) {
		ctx.SetStatusCode(fasthttp.StatusNotModified)
		ctx.Response.ResetBody()
	}
}
