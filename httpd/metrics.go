package httpd

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"tiffin/cell"
	"tiffin/cell/roads"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

type metrics struct {
	show    fasthttp.RequestHandler
	replies *prometheus.CounterVec
	seconds *prometheus.HistogramVec
	streams prometheus.Gauge

	// These count the requests that come in batches.
	positions, orders *serve.ReplyCounter
}

func newMetrics(node *cell.Node, city *configs.City) *metrics {
	registry, show := serve.NewRegistry()
	labelled := prometheus.WrapRegistererWith(prometheus.Labels{"city": city.ID}, registry)
	labelled.MustRegister(lagCollector{node}, gaugeCollector{node, city})
	add := promauto.With(labelled)
	countMaps(add, node)
	replies := prometheus.CounterOpts{Name: "tiffin_http_replies_total", Help: "Replies by route and status."}
	seconds := prometheus.HistogramOpts{Name: "tiffin_http_reply_seconds", Help: "Time to a reply, by route.", Buckets: serve.ReplyBuckets}
	m := &metrics{
		show:    show,
		replies: add.NewCounterVec(replies, []string{"route", "status"}),
		seconds: add.NewHistogramVec(seconds, []string{"route"}),
		streams: add.NewGauge(prometheus.GaugeOpts{Name: "tiffin_open_streams", Help: "Open event streams."}),
	}
	m.positions = m.ofRoute(&api.ReportPosition.Route)
	m.orders = m.ofRoute(&api.GetOrder.Route)
	return m
}

func countMaps(add promauto.Factory, node *cell.Node) {
	counter := func(name, help string, pick func(roads.Stats) uint64) {
		read := func() float64 { return float64(pick(node.MapsStats())) }
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, read)
	}
	counter("tiffin_maps_hits_total", "Travel times found in the cache.",
		func(s roads.Stats) uint64 { return s.Hits })
	counter("tiffin_maps_misses_total", "Travel times that the straight line stood in for.",
		func(s roads.Stats) uint64 { return s.Misses })
	counter("tiffin_maps_failed_requests_total", "Requests to the maps provider that failed.",
		func(s roads.Stats) uint64 { return s.FailedRequests })
}

func (m *metrics) ofRoute(route *api.Route) *serve.ReplyCounter {
	return serve.NewReplyCounter(m.replies, m.seconds, route.Name)
}
