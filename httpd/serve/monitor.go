package serve

import (
	"context"
	"log/slog"
	"time"

	"github.com/fasthttp/router"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"
	"github.com/valyala/fasthttp/pprofhandler"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// ForOperators is the terms of a route that is no part of the API.
var ForOperators = &api.Route{Roles: []order.Role{order.Operator}}

// NewRegistry has the runtime's and the process's metrics, and comes with the handler that shows it.
func NewRegistry() (*prometheus.Registry, fasthttp.RequestHandler) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry, fasthttpadaptor.NewFastHTTPHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
}

// Truth is a gauge's value for a yes or no.
func Truth(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// NewMonitor serves probes and metrics alone, for a listener that asks for no certificate.
func NewMonitor(live, ready, metrics fasthttp.RequestHandler, log *slog.Logger) *Server {
	mux := NewMux()
	mux.GET("/livez", live)
	mux.GET("/readyz", ready)
	mux.GET("/metrics", metrics)
	return NewServer(mux.Handler, Limits{}, log)
}

// Guarded answers only those whom admit lets in.
func Guarded(admit func(*fasthttp.RequestCtx) error, handler fasthttp.RequestHandler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		if err := admit(ctx); err != nil {
			Refuse(ctx, err)
		} else {
			handler(ctx)
		}
	}
}

// AddProfiler serves Go's profiles.
func AddProfiler(mux *router.Router, admit func(*fasthttp.RequestCtx) error) {
	mux.GET("/debug/pprof/{profile:*}", Guarded(admit, pprofhandler.PprofHandler))
}

// LogReply leaves out the query, which may hold a token or a home's position.
func LogReply(log *slog.Logger, ctx *fasthttp.RequestCtx, requestID []byte, took time.Duration) {
	if log.Enabled(context.Background(), slog.LevelDebug) {
		log.Debug("replied", "request", string(requestID), "method", string(ctx.Method()), "path", string(ctx.URI().PathOriginal()),
			"status", ctx.Response.StatusCode(), "milliseconds", float64(took.Microseconds())/1000)
	}
}
