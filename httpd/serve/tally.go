package serve

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"tiffin/httpd/api"
)

// ReplyBuckets is the bounds of a histogram of reply times, in seconds.
var ReplyBuckets = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5}

// Tally counts the replies of one route or city.
type Tally struct {
	label    string
	replies  *prometheus.CounterVec
	seconds  prometheus.Histogram
	failures atomic.Uint64
	byStatus [600]atomic.Pointer[prometheus.Counter] // looking one up by its labels costs a tenth of a cached reply
}

// NewTally counts under a label, and then under each status.
func NewTally(replies *prometheus.CounterVec, seconds *prometheus.HistogramVec, label string) *Tally {
	return &Tally{label: label, replies: replies, seconds: seconds.WithLabelValues(label).(prometheus.Histogram)}
}

// Count notes one reply.
func (t *Tally) Count(status int, took time.Duration) {
	slot := &t.byStatus[status%len(t.byStatus)]
	if slot.Load() == nil {
		slot.Store(new(t.replies.WithLabelValues(t.label, strconv.Itoa(status))))
	}
	(*slot.Load()).Inc()
	t.seconds.Observe(took.Seconds())
	if status >= http.StatusInternalServerError {
		t.failures.Add(1)
	}
}

// Traffic is all that has been counted.
func (t *Tally) Traffic() api.Traffic {
	var metric dto.Metric
	_ = t.seconds.Write(&metric) // a histogram's never fails
	traffic := api.Traffic{Replies: metric.GetHistogram().GetSampleCount(), Failures: t.failures.Load()}
	for _, bucket := range metric.GetHistogram().GetBucket() {
		traffic.Within = append(traffic.Within, api.Bucket{Seconds: bucket.GetUpperBound(), Replies: bucket.GetCumulativeCount()})
	}
	return traffic
}
