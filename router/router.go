// Package router is the entry point for every city. It finds the city that a request is
// for and a node that will serve it, and hides elections and dead nodes from the caller.
//
// It keeps no durable state, and the nodes make the final check of tokens and bodies, so any
// number of routers can run side by side.
package router

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	paths "github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
)

// Router passes requests on to the cells of its configuration.
type Router struct {
	server   *serve.Server
	cities   atomic.Pointer[directory]
	verifier *auth.Verifier
	limiter  *limiter
	metrics  *metrics
	timing   *timing
	log      *slog.Logger

	toApps, toCells *configs.Identity
	guardedMetrics  fasthttp.RequestHandler // as the monitor serves them

	watching     context.Context // runs the cities' watchers, and outlasts the requests that Shutdown waits for
	stopWatchers context.CancelFunc

	idPrefix string // random, so that no other router or run makes the same request ids
	idCount  atomic.Uint64
}

// New makes a router from a loaded configuration.
func New(config configs.Router, log *slog.Logger) (*Router, error) {
	return newRouter(config, newTiming(config), log)
}

func newRouter(config configs.Router, timing *timing, log *slog.Logger) (_ *Router, err error) {
	r := &Router{timing: timing, limiter: newLimiter(timing), log: log, idPrefix: rand.Text()[:16] + "-"}
	r.toApps, err = config.HTTPS.Certificates().Identity()
	if err != nil {
		return nil, err
	}
	r.toCells, err = config.TLS.Identity()
	if err != nil {
		return nil, err
	}
	r.verifier, err = auth.NewVerifier(configs.Auth{Secret: config.Auth.Secret}, time.Now, log)
	if err != nil {
		return nil, err
	}
	r.metrics = newMetrics(r)
	r.guardedMetrics = serve.GuardMetrics(r.metrics.show, config.MonitorListen, config.MetricsToken, log)
	r.watching, r.stopWatchers = context.WithCancel(context.Background())
	r.cities.Store(&directory{})
	if err := r.Reload(func() (configs.Router, error) { return config, nil }); err != nil {
		r.stopWatchers()
		return nil, err
	}

	limits := serve.Limits{Routes: slices.Concat(api.Routes, api.RouterRoutes), ClientTimeout: time.Duration(config.Limits.ClientTimeout)}
	r.server = serve.NewServer(r.withCORS(r.newMux().Handler), limits, log)
	return r, nil
}

func (r *Router) newMux() *paths.Router {
	mux := serve.NewMux()
	for _, route := range api.Routes {
		mux.Handle(route.Method, route.Pattern(), func(ctx *fasthttp.RequestCtx) { r.handle(ctx, route) })
	}
	own := r.ownHandlers()
	for _, route := range api.RouterRoutes {
		if own[route] == nil {
			panic("router: the operation " + route.Name + " has no handler; add one to ownHandlers")
		}
		mux.Handle(route.Method, route.Pattern(), own[route])
	}
	mux.NotFound = orAddLastSlash(mux.NotFound)
	return mux
}

// Reload applies a configuration's cities, keys, origins, console and limits. If it fails, nothing changes.
// It empties the caches and leaves connections alone. Only one Reload may run at a time.
func (r *Router) Reload(load func() (configs.Router, error)) (err error) {
	defer func() { r.metrics.configLoaded.Set(serve.BoolGauge(err == nil)) }()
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
		next.byID[cell.City.ID].configure(r.watching, cell.Nodes)
	}
	r.cities.Store(next)
	for _, c := range before.all {
		if next.byID[c.id] != c {
			c.stopWatchers()
		}
	}
	return nil
}

// Serve answers on listener until Shutdown, and then returns nil.
func (r *Router) Serve(listener net.Listener) error { return r.server.Serve(r.toApps.Listen(listener)) }

// Monitor returns a server that offers only the router's probes and metrics.
func (r *Router) Monitor() *serve.Server {
	return serve.NewMonitor(serve.Healthy, serve.Healthy, r.guardedMetrics, r.log)
}

// Shutdown stops listening, ends every stream, and waits for the requests under way or
// for ctx to end.
func (r *Router) Shutdown(ctx context.Context) error {
	defer r.cities.Load().closeIdleConnections()
	defer r.verifier.Close()
	defer r.stopWatchers()
	return r.server.Shutdown(ctx)
}

func (r *Router) handle(ctx *fasthttp.RequestCtx, route *api.Route) {
	var space [64]byte
	id := strconv.AppendUint(append(space[:0], r.idPrefix...), r.idCount.Add(1), 36)

	replies := r.metrics.noCity
	if err := r.limiter.admit(ctx, route, r.verifier); err != nil {
		serve.Refuse(ctx, err)
	} else {
		city := r.answer(ctx, route, id)
		if city != nil {
			replies = city.replies
		}
	}
	ctx.Response.Header.SetBytesV(api.HeaderRequestID, id)
	took := time.Since(ctx.Time())
	replies.Count(ctx.Response.StatusCode(), took)
	serve.LogReply(r.log, ctx, id, took)
}

// answer replies to a request, and returns the city that it was for, if any.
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
	default:
		r.answerOrdinary(ctx, route, cities, city, point, id)
	}
	return city
}

// answerOrdinary gives an ordinary reply by the cheapest means: a board, a cache, a batch, or a request of its own.
func (r *Router) answerOrdinary(
	ctx *fasthttp.RequestCtx, route *api.Route, cities *directory, city *city, point geoindex.Point, id []byte,
) {
	if route == &api.Browse.Route && cities.boards != nil {
		replied := cities.boards.answer(ctx, city, point)
		if replied {
			return
		}
	}
	forward := func() { r.forward(ctx, route, city, id) }
	if cache := cities.caches[route.Cache]; cache != nil {
		cache.answer(ctx, forward)
	} else if batcher := city.batchers.forRequest(ctx, route); batcher != nil {
		batcher.answer(ctx, city, forward)
	} else {
		forward()
	}
}
