package httpd

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"tiffin/cell"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/httpd/serve"
)

var concern = prometheus.NewDesc("tiffin_concern",
	"How many times tiffin status lists this code, as this node sees its cell.", []string{"code", "about"}, nil)

// gaugeCollector reports the state of a node and its city. It describes no metrics in advance, because not every node
// has every gauge.
type gaugeCollector struct {
	node *cell.Node
	city *configs.City
}

func (gaugeCollector) Describe(chan<- *prometheus.Desc) {}

func (g gaugeCollector) Collect(to chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("tiffin_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	scrapedAt := g.node.Clock.Now()
	report := g.node.Report()
	shown, concerns := examine(g.node, g.city, g.node.Healths(context.Background()))
	for key, count := range concerns.Counts() {
		to <- prometheus.MustNewConstMetric(concern, prometheus.GaugeValue, float64(count), key.Code, key.About)
	}
	voters := 0
	for _, member := range report.Members {
		if member.Voter {
			voters++
		}
	}
	gauge("leader", "1 while this node leads its cell.", serve.BoolGauge(g.node.Leads()))
	gauge("has_leader", "1 while this node knows of a leader.", serve.BoolGauge(report.Leader.ID != ""))
	gauge("voters", "Members that have a vote.", float64(voters))
	gauge("failures_tolerable", "How many more members may fail, as this node sees them.", float64(shown.FailuresTolerable))
	gauge("cell_time_seconds", "The median of the cell's clocks, as a Unix time.", float64(scrapedAt.Unix()))
	gauge("raft_term", "The current Raft term.", float64(report.Term))
	gauge("applied_index", "The last log entry in this node's state.", float64(report.Applied))
	gauge("cell_version", "The replicated version of the cell's behaviour.", float64(report.CellVersion))
	gauge("replicas_without_majority", "1 while replicas differ, and no majority says which is right.",
		serve.BoolGauge(report.Fork == peer.NoMajority))
	gauge("last_fork_timestamp_seconds", "When this node's state last differed from the majority's, or 0.",
		float64(max(report.LastForkAt.Unix(), 0)))
	gauge("clock_skew_seconds", "How far this host's clock is ahead of the cell's.", report.ClockSkew.Seconds())
	gauge("disk_free_bytes", "Room left where data_dir is.", float64(report.DiskFreeBytes))
	gauge("disk_size_bytes", "The size of the file system where data_dir is.", float64(report.DiskBytes))
	gauge("state_file_bytes", "The size of the state file.", float64(report.StateBytes))
	gauge("maps_breaker_open", "1 while the maps provider is left alone.", serve.BoolGauge(g.node.MapsStats().BreakerOpen))
	gauge("provider_rejects_requests", "1 on the leader while the payment provider calls its requests invalid.",
		serve.BoolGauge(report.ProviderError != ""))
	if !report.CertificateExpiresAt.IsZero() {
		gauge("certificate_expiry_timestamp_seconds", "When this node's certificate ends.", float64(report.CertificateExpiresAt.Unix()))
	}

	backlog := shown.Backlog
	gauge("open_quotes", "Quotes that are neither used nor swept.", float64(backlog.OpenQuotes))
	gauge("live_orders", "Orders that are not settled.", float64(backlog.LiveOrders))
	gauge("orders_set_aside", "Orders that a bug made Tiffin fail on, and that wait for support.", float64(backlog.OrdersSetAside))
	gauge("waiting_children", "Children that need a courier.", float64(backlog.WaitingChildren))
	gauge("open_provider_calls", "Orders that wait for the payment provider.", float64(backlog.ProviderCalls))
	gauge("oldest_provider_call_seconds", "How long the oldest of those has waited.", backlog.OldestProviderCallSeconds)
	gauge("payments_paused", "1 from a restore or recovery until it has been reconciled.", serve.BoolGauge(shown.PaymentsPaused))
}
