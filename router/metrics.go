package router

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/serve"
)

var (
	nodeUp            = prometheus.NewDesc("tiffin_router_node_up", "1 while a node answers this router.", []string{"city", "node"}, nil)
	certificateExpiry = prometheus.NewDesc("tiffin_certificate_expiry_timestamp_seconds", "When a certificate ends.", []string{"use"}, nil)
)

type metrics struct {
	router       *Router
	show         fasthttp.RequestHandler
	replies      *prometheus.CounterVec
	seconds      *prometheus.HistogramVec
	streams      prometheus.Gauge
	configLoaded prometheus.Gauge
	noCity       *serve.ReplyCounter // counts the replies that belong to no single city
}

func newMetrics(r *Router) *metrics {
	registry, show := serve.NewRegistry()
	add := promauto.With(registry)
	m := &metrics{
		router: r,
		show:   show,
		replies: add.NewCounterVec(prometheus.CounterOpts{
			Name: "tiffin_router_replies_total", Help: "Replies by city and status.",
		}, []string{"city", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tiffin_router_reply_seconds", Help: "Time to a reply, or to the start of a stream.", Buckets: serve.ReplyBuckets,
		}, []string{"city"}),
		streams:      add.NewGauge(prometheus.GaugeOpts{Name: "tiffin_router_open_streams", Help: "Open event streams."}),
		configLoaded: add.NewGauge(prometheus.GaugeOpts{Name: "tiffin_router_config_loaded", Help: "0 if the last reload was refused."}),
	}
	m.noCity = m.counterFor("")
	registry.MustRegister(m)
	return m
}

func (m *metrics) Describe(to chan<- *prometheus.Desc) {
	to <- nodeUp
	to <- certificateExpiry
	to <- concern
}

func (m *metrics) Collect(to chan<- prometheus.Metric) {
	for _, c := range m.router.cities.Load().all {
		m.router.collectConcerns(to, c.id)
		for _, n := range c.nodes() {
			to <- prometheus.MustNewConstMetric(nodeUp, prometheus.GaugeValue, serve.BoolGauge(!n.down.Load()), c.id, n.url)
		}
	}
	for use, identity := range map[string]*configs.Identity{"https": m.router.toApps, "tls": m.router.toCells} {
		if identity != nil {
			to <- prometheus.MustNewConstMetric(certificateExpiry, prometheus.GaugeValue, float64(identity.ExpiresAt().Unix()), use)
		}
	}
}

func (m *metrics) counterFor(city string) *serve.ReplyCounter {
	return serve.NewReplyCounter(m.replies, m.seconds, city)
}
