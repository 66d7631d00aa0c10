// Package router is the front door for every city. It finds the city that a request is
// for and a node that will serve it, and hides elections and dead nodes from the caller.
//
// It keeps no durable state and leaves tokens and bodies for the nodes to check, so any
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

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
)

// Router passes requests on to the cells of its configuration.
type Router struct {
	front    *serve.Server
	cities   *directory
	caches   map[string]*cache // by route
	verifier *auth.Verifier
	timing   *timing

	scouting   context.Context // outlasts the requests that Shutdown waits for
	stopScouts context.CancelFunc

	idPrefix string // random, so that no other router or run makes the same request ids
	idCount  atomic.Uint64
}

// New makes a router from a loaded configuration. It contacts no node.
func New(config configs.Router, log *slog.Logger) (*Router, error) {
	timing := newTiming(config)
	cities, err := newDirectory(config.Cells, timing, log)
	if err != nil {
		return nil, err
	}
	r := &Router{
		cities:   cities,
		caches:   newCaches(config.CacheMiB<<20, timing),
		verifier: auth.NewVerifier(config.Auth.Secret, time.Now),
		timing:   timing,
		idPrefix: rand.Text() + "-",
	}

	r.scouting, r.stopScouts = context.WithCancel(context.Background())

	mux := serve.NewMux()
	for i := range api.Routes {
		route := &api.Routes[i]
		mux.Handle(route.Method, route.Path, func(ctx *fasthttp.RequestCtx) { r.handle(ctx, route) })
	}
	serveCities(mux, config.Cells)
	// Readiness ignores the cells: one city's outage must not take the router from the rest.
	mux.GET("/livez", serve.Healthy)
	mux.GET("/readyz", serve.Healthy)
	r.front = serve.NewServer(mux.Handler, serve.MaxHeaderBytes, log)
	return r, nil
}

// Serve answers on listener until Shutdown, and then returns nil.
func (r *Router) Serve(listener net.Listener) error {
	for _, c := range r.cities.all {
		go c.scout(r.scouting)
	}
	return r.front.Serve(listener)
}

// Shutdown stops listening, ends every stream, and waits for the requests under way or
// for ctx to end.
func (r *Router) Shutdown(ctx context.Context) error {
	defer r.cities.closeIdleConnections()
	defer r.stopScouts()
	return r.front.Shutdown(ctx)
}

func (r *Router) handle(ctx *fasthttp.RequestCtx, route *api.Route) {
	var space [64]byte
	id := strconv.AppendUint(append(space[:0], r.idPrefix...), r.idCount.Add(1), 36)

	switch city := r.cities.locate(ctx, route); {
	case route.City == api.EveryCity:
		if err := r.search(ctx, route, id); err != nil {
			serve.Refuse(ctx, err)
		}
	case city == nil:
		r.answerWithoutCity(ctx, route)
	case route.Stream:
		r.openStream(ctx, city, string(id))
	case r.caches[route.Name] != nil:
		r.caches[route.Name].answer(ctx, func() { r.forward(ctx, route, city, id) })
	default:
		r.forward(ctx, route, city, id)
	}
	ctx.Response.Header.SetBytesV(api.HeaderRequestID, id)
}
