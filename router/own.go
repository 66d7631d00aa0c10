package router

import (
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/pprofhandler"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
	"tiffin/router/apipage"
	"tiffin/router/openapi"
)

// ownHandlers returns a handler for each of api.RouterRoutes, the operations that a router answers without a node.
func (r *Router) ownHandlers() map[*api.Route]fasthttp.RequestHandler {
	showConsole := r.rateLimited(r.showConsole)
	return map[*api.Route]fasthttp.RequestHandler{
		&api.ListCities.Route:   r.rateLimited(jsonHandler(api.ListCities, r.listCities)),
		&api.GetCity.Route:      r.rateLimited(r.getCity),
		&api.GetTraffic.Route:   r.rateLimited(jsonHandler(api.GetTraffic, r.getTraffic)),
		&api.GetOpenAPI.Route:   r.rateLimited(serve.NewFile("application/json", openapi.Document).Answer),
		&api.GetReference.Route: r.rateLimited(apipage.Answer),
		&api.GetRoot.Route:      toConsole,
		&api.GetConsole.Route:   showConsole,
		&api.HeadConsole.Route:  showConsole,
		&api.ControlDemo.Route:  showConsole,

		// Readiness ignores the cells, so that one city's outage does not take the router away from the other cities.
		&api.GetLiveness.Route:  serve.Healthy,
		&api.GetReadiness.Route: serve.Healthy,
		&api.GetMetrics.Route:   r.requireTokenForAllCities(&api.GetMetrics.Route, r.metrics.show),
		&api.GetProfile.Route:   r.requireTokenForAllCities(&api.GetProfile.Route, pprofhandler.PprofHandler),
	}
}

// jsonHandler makes a handler that sends what read returns as the operation's reply.
func jsonHandler[Reply any](
	operation *api.Operation[api.None, Reply],
	read func(*fasthttp.RequestCtx) (Reply, error),
) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		reply, err := read(ctx)
		if err != nil {
			serve.Refuse(ctx, err)
			return
		}
		serve.Reply(ctx, operation.Status, reply)
	}
}

// rateLimited counts each request against the limit for callers without a token.
func (r *Router) rateLimited(handler fasthttp.RequestHandler) fasthttp.RequestHandler {
	public := &api.Route{}
	admit := func(ctx *fasthttp.RequestCtx) error { return r.limiter.admit(ctx, public, r.verifier) }
	return serve.Guarded(admit, handler)
}

// requireTokenForAllCities admits the route's roles only with a token for every city, since metrics and profiles concern them all.
func (r *Router) requireTokenForAllCities(route *api.Route, handler fasthttp.RequestHandler) fasthttp.RequestHandler {
	admit := func(ctx *fasthttp.RequestCtx) error {
		caller, err := serve.Admit(ctx, route, r.verifier)
		if err == nil && len(caller.Cities) > 0 {
			return refusal.New(refusal.Forbidden, "Authorization: the token is confined to some cities")
		}
		return err
	}
	return serve.Guarded(admit, handler)
}
