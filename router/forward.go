package router

import (
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// heldBack is a node's headers that the caller does not see.
var heldBack = []string{api.HeaderLeader, fasthttp.HeaderConnection, fasthttp.HeaderKeepAlive}

// forward has a node of the city answer. Even a write that timed out is sent again,
// because the cell answers a repeated request id with its first answer.
func (r *Router) forward(ctx *fasthttp.RequestCtx, route *api.Route, city *city, id []byte) {
	// While a city elects, its places are held by requests that are waiting for that.
	pass, err := city.gate.Enter(ctx, route, r.timing.retryFor/2)
	if err != nil {
		serve.Refuse(ctx, err)
		return
	}
	defer pass.Leave()

	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, ctx, id)
	request.SetBodyRaw(ctx.PostBody())

	terms := search{retryFor: r.timing.retryFor, attemptTimeout: r.timing.attemptTimeout, hurried: true}
	if route.Name == "stepClock" {
		terms = search{retryFor: clockStepTimeout, attemptTimeout: clockStepTimeout}
	}
	inDoubt := false
	result := city.try(terms, func(n *node, timeout time.Duration) outcome {
		attempt := city.judge(n, &ctx.Response, n.send(request, &ctx.Response, timeout))
		inDoubt = inDoubt || attempt == maybeApplied && route.Method != fasthttp.MethodGet
		return attempt
	})
	switch {
	case result == answered && (!inDoubt || speaksForEveryAttempt(ctx.Response.StatusCode())):
		holdBack(&ctx.Response.Header)
	case inDoubt:
		ctx.Response.Reset()
		serve.Refuse(ctx, refusal.New(refusal.OutcomeUnknown,
			"city: %s did not confirm the request, which may have been applied; retry with the same %s", city.id, api.HeaderIdempotencyKey))
	default:
		refuseUnavailable(ctx, city)
	}
}

// speaksForEveryAttempt is false for a refusal that depends on the moment or the node and
// comes before the log, as when a token has expired since the first attempt.
func speaksForEveryAttempt(status int) bool {
	switch status {
	case fasthttp.StatusUnauthorized, fasthttp.StatusForbidden, fasthttp.StatusRequestTimeout, fasthttp.StatusTooManyRequests:
		return false
	default:
		return status < fasthttp.StatusInternalServerError
	}
}

func holdBack(header *fasthttp.ResponseHeader) {
	for _, name := range heldBack {
		header.Del(name)
	}
}

func refuseUnavailable(ctx *fasthttp.RequestCtx, city *city) {
	ctx.Response.Reset()
	serve.Refuse(ctx, refusal.New(refusal.Unavailable, "city: no node of %s can serve the request now; nothing was changed", city.id))
}
