// Package router is the front door for every city. It finds the city that a request is
// for and a node that will serve it, and hides elections and dead nodes from the caller.
//
// It keeps no durable state, and the nodes have the last word on tokens and bodies, so any
// number of routers can stand side by side.
package router

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	paths "github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
	"tiffin/router/console"
	"tiffin/router/openapi"
)

// Router passes requests on to the cells of its configuration.
type Router struct {
	front    *serve.Server
	cities   atomic.Pointer[directory]
	verifier *auth.Verifier
	limiter  *limiter
	metrics  *metrics
	timing   *timing
	log      *slog.Logger

	toApps, toCells *configs.Identity

	scouting   context.Context // outlasts the requests that Shutdown waits for
	stopScouts context.CancelFunc

	idPrefix string // random, so that no other router or run makes the same request ids
	idCount  atomic.Uint64
}

// New makes a router from a loaded configuration.
func New(config configs.Router, log *slog.Logger) (*Router, error) {
	return newRouter(config, newTiming(config), log)
}

func newRouter(config configs.Router, timing *timing, log *slog.Logger) (_ *Router, err error) {
	r := &Router{timing: timing, limiter: newLimiter(timing), log: log, idPrefix: rand.Text()[:16] + "-"}
	if r.toApps, err = config.HTTPS.Certificates().Identity(); err != nil {
		return nil, err
	}
	if r.toCells, err = config.TLS.Identity(); err != nil {
		return nil, err
	}
	if r.verifier, err = auth.NewVerifier(configs.Auth{Secret: config.Auth.Secret}, time.Now, log); err != nil {
		return nil, err
	}
	r.metrics = newMetrics(r)
	r.scouting, r.stopScouts = context.WithCancel(context.Background())
	r.cities.Store(&directory{})
	if err := r.Reload(func() (configs.Router, error) { return config, nil }); err != nil {
		r.stopScouts()
		return nil, err
	}

	r.front = serve.NewServer(r.withCORS(r.newMux().Handler), serve.Limits{ClientTimeout: time.Duration(config.Limits.ClientTimeout)}, log)
	return r, nil
}

func (r *Router) newMux() *paths.Router {
	mux := serve.NewMux()
	for i := range api.Routes {
		route := &api.Routes[i]
		mux.Handle(route.Method, route.Path, func(ctx *fasthttp.RequestCtx) { r.handle(ctx, route) })
	}
	mux.GET("/cities", serve.Guarded(r.admitAnyone, r.listCities))
	mux.GET("/cities/{id}", serve.Guarded(r.admitAnyone, r.getCity))
	mux.GET("/cities/{id}/traffic", serve.Guarded(r.admitAnyone, r.getTraffic))
	mux.GET("/openapi.json", serve.Guarded(r.admitAnyone, serve.NewFile("application/json", openapi.Document).Answer))
	mux.GET("/", toConsole)
	mux.NotFound = orToConsole(mux.NotFound)
	for _, method := range []string{fasthttp.MethodGet, fasthttp.MethodHead, fasthttp.MethodPost} {
		mux.Handle(method, console.Path+"{name:*}", serve.Guarded(r.admitAnyone, r.showConsole))
	}
	// Readiness ignores the cells: one city's outage must not take the router from the rest.
	mux.GET("/livez", serve.Healthy)
	mux.GET("/readyz", serve.Healthy)
	mux.GET("/metrics", serve.Guarded(r.admitOperator, r.metrics.show))
	serve.AddProfiler(mux, r.admitOperator)
	return mux
}

// Reload takes on the cities, keys, origins, console and callers' limits of a configuration, or else changes nothing.
// It touches no connection, and empties the caches. Only one may run at a time.
func (r *Router) Reload(load func() (configs.Router, error)) (err error) {
	defer func() { r.metrics.configLoaded.Set(serve.Truth(err == nil)) }()
	config, err := load()
	if err != nil {
		return err
	}
	before := r.cities.Load()
	next, err := newDirectory(config, before, r.newCity)
	if err != nil {
		return err
	}
	if err := r.verifier.Use(config.Auth); err != nil {
		return err
	}
	r.limiter.limits.Store(&config.Limits)
	next.caches, next.boards = newCaches(config.CacheMiB<<20, r.timing)
	for _, cell := range config.Cells {
		next.byID[cell.City.ID].configure(r.scouting, cell.Nodes)
	}
	r.cities.Store(next)
	for _, c := range before.all {
		if next.byID[c.id] != c {
			c.stopScouts()
		}
	}
	return nil
}

// Serve answers on listener until Shutdown, and then returns nil.
func (r *Router) Serve(listener net.Listener) error { return r.front.Serve(r.toApps.Listen(listener)) }

// Monitor is a server of the router's probes and metrics alone.
func (r *Router) Monitor() *serve.Server {
	return serve.NewMonitor(serve.Healthy, serve.Healthy, r.metrics.show, r.log)
}

// Shutdown stops listening, ends every stream, and waits for the requests under way or
// for ctx to end.
func (r *Router) Shutdown(ctx context.Context) error {
	defer r.cities.Load().closeIdleConnections()
	defer r.verifier.Close()
	defer r.stopScouts()
	return r.front.Shutdown(ctx)
}

func (r *Router) admitAnyone(ctx *fasthttp.RequestCtx) error {
	return r.limiter.admit(ctx, &api.Route{}, r.verifier)
}

// admitOperator guards what concerns every city.
func (r *Router) admitOperator(ctx *fasthttp.RequestCtx) error {
	caller, err := serve.Admit(ctx, serve.ForOperators, r.verifier)
	if err == nil && len(caller.Cities) > 0 {
		return refusal.New(refusal.Forbidden, "Authorization: the token is confined to some cities")
	}
	return err
}

func (r *Router) handle(ctx *fasthttp.RequestCtx, route *api.Route) {
	var space [64]byte
	id := strconv.AppendUint(append(space[:0], r.idPrefix...), r.idCount.Add(1), 36)

	tally := r.metrics.nowhere
	if err := r.limiter.admit(ctx, route, r.verifier); err != nil {
		serve.Refuse(ctx, err)
	} else if city := r.answer(ctx, route, id); city != nil {
		tally = city.tally
	}
	ctx.Response.Header.SetBytesV(api.HeaderRequestID, id)
	took := time.Since(ctx.Time())
	tally.Count(ctx.Response.StatusCode(), took)
	serve.LogReply(r.log, ctx, id, took)
}

// answer returns the city that the request was for, if any.
func (r *Router) answer(ctx *fasthttp.RequestCtx, route *api.Route, id []byte) *city {
	cities := r.cities.Load()
	city, point := cities.locate(ctx, route)
	switch {
	case route.City == api.EveryCity:
		if err := r.search(ctx, route, id); err != nil {
			serve.Refuse(ctx, err)
		}
	case city == nil:
		r.answerWithoutCity(ctx, route)
	case route.Stream:
		r.openStream(ctx, route, city, string(id))
	case route.Download:
		r.download(ctx, city, id)
	case route.City == api.CityAtQueryPoint && cities.boards != nil && cities.boards.answer(ctx, city, point):
	case cities.caches[route.Name] != nil:
		cities.caches[route.Name].answer(ctx, func() { r.forward(ctx, route, city, id) })
	default:
		if together := city.batchers.of(ctx, route); together != nil {
			together.answer(ctx, city, func() { r.forward(ctx, route, city, id) })
		} else {
			r.forward(ctx, route, city, id)
		}
	}
	return city
}
