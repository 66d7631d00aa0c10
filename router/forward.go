package router

import (
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// internalHeaders are the headers of a node's reply that the caller does not see.
var internalHeaders = []string{api.HeaderLeader, fasthttp.HeaderConnection, fasthttp.HeaderKeepAlive}

// forward passes a request to a node of the city. Even a write that timed out is sent again,
// because the cell answers a repeated request id with its first answer.
func (r *Router) forward(ctx *fasthttp.RequestCtx, route *api.Route, city *city, id []byte) {
	// During an election the city's capacity is taken up by requests that wait for a leader, so allow time for that.
	permit, err := city.admission.Enter(ctx, route, r.timing.retryFor/2)
	if err != nil {
		serve.Refuse(ctx, err)
		return
	}
	defer permit.Leave()

	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, ctx, id)
	request.SetBodyRaw(ctx.PostBody())
	if route == &api.GetCell.Route {
		r.addSelfReport(request, city.id)
	}

	policy := retryPolicy{retryFor: r.timing.retryFor, attemptTimeout: r.timing.attemptTimeout, failFast: true}
	if route.Timeout > 0 {
		policy = retryPolicy{retryFor: route.Timeout, attemptTimeout: route.Timeout}
	}
	mayHaveApplied := false
	result := city.try(policy, func(n *node, timeout time.Duration) outcome {
		err := n.send(request, &ctx.Response, timeout)
		attempt := city.recordAttempt(n, &ctx.Response, err)
		if attempt == maybeApplied && route.Method != fasthttp.MethodGet {
			mayHaveApplied = true
		}
		return attempt
	})
	switch {
	case result == answered && (!mayHaveApplied || settlesEarlierAttempts(ctx.Response.StatusCode())):
		removeInternalHeaders(&ctx.Response.Header)
	case mayHaveApplied:
		ctx.Response.Reset()
		serve.Refuse(ctx, refusal.New(refusal.OutcomeUnknown,
			"city: %s did not confirm the request, which may have been applied; retry with the same %s",
			city.id, api.HeaderIdempotencyKey))
	default:
		refuseUnavailable(ctx, city)
	}
}

// settlesEarlierAttempts reports whether a reply with this status also tells what became of earlier attempts.
// It does not if the refusal came before the log and depends on the moment or the node, as when a token has
// expired since the first attempt.
func settlesEarlierAttempts(status int) bool {
	switch status {
	case fasthttp.StatusUnauthorized, fasthttp.StatusForbidden, fasthttp.StatusRequestTimeout, fasthttp.StatusTooManyRequests:
		return false
	default:
		return status < fasthttp.StatusInternalServerError
	}
}

func removeInternalHeaders(header *fasthttp.ResponseHeader) {
	for _, name := range internalHeaders {
		header.Del(name)
	}
}

func refuseUnavailable(ctx *fasthttp.RequestCtx, city *city) {
	ctx.Response.Reset()
	serve.Refuse(ctx, refusal.New(refusal.Unavailable, "city: no node of %s can serve the request now; nothing was changed", city.id))
}
