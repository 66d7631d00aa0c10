package httpd

import (
	"github.com/prometheus/client_golang/prometheus"

	"tiffin/cell"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/state"
)

var (
	lagEvents = prometheus.NewDesc("tiffin_consumer_lag_events",
		"Events that a consumer has yet to be sent.", []string{"consumer"}, nil)
	lagSeconds = prometheus.NewDesc("tiffin_consumer_lag_seconds",
		"The age of the oldest event that a consumer has yet to be sent.", []string{"consumer"}, nil)
)

// lagCollector reports the lag of Kafka and of each of the city's webhooks. There may be thousands of restaurants'
// webhooks, so those appear only while they are far behind.
type lagCollector struct{ node *cell.Node }

func (lagCollector) Describe(to chan<- *prometheus.Desc) {
	to <- lagEvents
	to <- lagSeconds
}

func (l lagCollector) Collect(to chan<- prometheus.Metric) {
	const farBehindSeconds = 10
	var consumers []*state.Consumer
	l.node.View(func(s *state.View) { consumers = s.Consumers() })
	now := l.node.Now()
	for _, consumer := range consumers {
		var shown api.Consumer
		l.node.View(func(s *state.View) { shown = view.Viewer{State: s, Now: now}.Consumer(consumer) })
		if shown.RestaurantID == "" || shown.LagSeconds >= farBehindSeconds {
			to <- prometheus.MustNewConstMetric(lagEvents, prometheus.GaugeValue, float64(shown.LagEvents), consumer.ID.String())
			to <- prometheus.MustNewConstMetric(lagSeconds, prometheus.GaugeValue, shown.LagSeconds, consumer.ID.String())
		}
	}
}
