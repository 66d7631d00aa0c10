package httpd

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"tiffin/cell"
	"tiffin/cell/roads"
	"tiffin/raftfsm"
)

type metrics struct {
	registry *prometheus.Registry
	replies  *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	streams  prometheus.Gauge
}

func countMaps(add promauto.Factory, node *cell.Node) {
	counter := func(name, help string, pick func(roads.Stats) uint64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(pick(node.MapsStats())) })
	}
	counter("tiffin_maps_hits_total", "Travel times found in the cache.", func(s roads.Stats) uint64 { return s.Hits })
	counter("tiffin_maps_misses_total", "Travel times that the straight line stood in for.", func(s roads.Stats) uint64 { return s.Misses })
	counter("tiffin_maps_failed_requests_total", "Requests to the maps provider that failed.", func(s roads.Stats) uint64 { return s.FailedRequests })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tiffin_maps_breaker_open", Help: "1 while the maps provider is left alone."}, func() float64 {
		if node.MapsStats().BreakerOpen {
			return 1
		}
		return 0
	})
}

func newMetrics(node *cell.Node) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), lagCollector{node})
	add := promauto.With(registry)
	gauge := func(name, help string, read func() float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	count := func(name, help string, pick func(raftfsm.Counts) int) {
		gauge(name, help, func() (n float64) {
			node.View(func(s *raftfsm.State) { n = float64(pick(s.Counts())) })
			return n
		})
	}
	gauge("tiffin_leader", "1 while this node leads its cell.", func() float64 {
		if node.Leads() {
			return 1
		}
		return 0
	})
	gauge("tiffin_raft_term", "The current Raft term.", func() float64 { return float64(node.Status().Term) })
	gauge("tiffin_applied_index", "The last log entry in this node's state.", func() float64 { return float64(node.Status().Applied) })
	gauge("tiffin_clock_skew_seconds", "How far this host's clock is ahead of the cell's.", func() float64 { return node.Status().ClockSkew.Seconds() })
	count("tiffin_open_quotes", "Quotes that are neither used nor swept.", func(c raftfsm.Counts) int { return c.Quotes })
	count("tiffin_live_orders", "Orders that are not settled.", func(c raftfsm.Counts) int { return c.Orders })
	count("tiffin_open_provider_calls", "Orders that wait for the payment provider.", func(c raftfsm.Counts) int { return c.Calls })
	count("tiffin_waiting_children", "Children that need a courier.", func(c raftfsm.Counts) int { return c.Waiting })
	countMaps(add, node)
	return &metrics{
		registry: registry,
		replies:  add.NewCounterVec(prometheus.CounterOpts{Name: "tiffin_http_replies_total", Help: "Replies by route and status."}, []string{"route", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tiffin_http_reply_seconds", Help: "Time to a reply, by route.", Buckets: prometheus.ExponentialBuckets(0.0005, 3, 9),
		}, []string{"route"}),
		streams: add.NewGauge(prometheus.GaugeOpts{Name: "tiffin_open_streams", Help: "Open event streams."}),
	}
}

func (m *metrics) measure(route string, serve fasthttp.RequestHandler) fasthttp.RequestHandler {
	seconds := m.seconds.WithLabelValues(route)
	return func(ctx *fasthttp.RequestCtx) {
		began := time.Now()
		serve(ctx)
		seconds.Observe(time.Since(began).Seconds())
		m.replies.WithLabelValues(route, strconv.Itoa(ctx.Response.StatusCode())).Inc()
	}
}

func (m *metrics) handler() fasthttp.RequestHandler {
	return fasthttpadaptor.NewFastHTTPHandler(promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
}
