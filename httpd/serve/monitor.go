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

// ForOperators stands in for the route of an endpoint that is outside the API and only for operators.
var ForOperators = &api.Route{Roles: []order.Role{order.Operator}}

// NewRegistry returns a registry with the runtime's and the process's metrics, and the handler that serves it.
func NewRegistry() (*prometheus.Registry, fasthttp.RequestHandler) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry, fasthttpadaptor.NewFastHTTPHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
}

// BoolGauge returns a gauge's value for a boolean: 1 or 0.
func BoolGauge(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// NewMonitor returns a server of probes and metrics only, for a listener that asks for no certificate.
func NewMonitor(live, ready, metrics fasthttp.RequestHandler, log *slog.Logger) *Server {
	mux := NewMux()
	mux.GET("/livez", live)
	mux.GET("/readyz", ready)
	mux.GET("/metrics", metrics)
	return NewServer(mux.Handler, Limits{}, log)
}

// Guarded runs handler only if admit returns no error, and otherwise refuses the request with that error.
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

// LogReply logs a reply at debug level. It leaves out the query, which may hold a token or a home's position.
func LogReply(log *slog.Logger, ctx *fasthttp.RequestCtx, requestID []byte, took time.Duration) {
	if log.Enabled(context.Background(), slog.LevelDebug) {
		log.Debug("replied", "request", string(requestID), "method", string(ctx.Method()), "path", string(ctx.URI().PathOriginal()),
			"status", ctx.Response.StatusCode(), "milliseconds", float64(took.Microseconds())/1000)
	}
}
