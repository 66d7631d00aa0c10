package serve

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Equal values give equal bytes, and a caller's bad text quoted in a detail cannot fail a reply.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Encode is the JSON of a reply.
func Encode(reply any) []byte {
	text, err := json.Marshal(reply, encoding)
	if err != nil {
		panic(err) // replies are Tiffin's own types
	}
	return text
}

// Reply answers with JSON.
func Reply(ctx *fasthttp.RequestCtx, status int, reply any) {
	ctx.SetStatusCode(status)
	ctx.SetContentType("application/json")
	ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
	ctx.Response.SetBodyRaw(append(Encode(reply), '\n'))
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
