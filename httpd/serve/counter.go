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

// ReplyBuckets are the bounds of a histogram of reply times, in seconds.
var ReplyBuckets = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5}

// ReplyCounter counts the replies of one route or city.
type ReplyCounter struct {
	label    string
	replies  *prometheus.CounterVec
	seconds  prometheus.Histogram
	failures atomic.Uint64
	// byStatus caches the counters, because finding one by its labels costs a tenth as much as a cached reply.
	byStatus [600]atomic.Pointer[prometheus.Counter]
}

// NewReplyCounter returns a counter that records replies under label, by status.
func NewReplyCounter(replies *prometheus.CounterVec, seconds *prometheus.HistogramVec, label string) *ReplyCounter {
	return &ReplyCounter{label: label, replies: replies, seconds: seconds.WithLabelValues(label).(prometheus.Histogram)}
}

// Count records one reply.
func (c *ReplyCounter) Count(status int, took time.Duration) {
	slot := &c.byStatus[status%len(c.byStatus)]
	if slot.Load() == nil {
		slot.Store(new(c.replies.WithLabelValues(c.label, strconv.Itoa(status))))
	}
	(*slot.Load()).Inc()
	c.seconds.Observe(took.Seconds())
	if status >= http.StatusInternalServerError {
		c.failures.Add(1)
	}
}

// Traffic returns the totals so far.
func (c *ReplyCounter) Traffic() api.Traffic {
	var metric dto.Metric
	_ = c.seconds.Write(&metric) // this never fails for a histogram
	traffic := api.Traffic{Replies: metric.GetHistogram().GetSampleCount(), Failures: c.failures.Load()}
	for _, bucket := range metric.GetHistogram().GetBucket() {
		traffic.Within = append(traffic.Within, api.Bucket{Seconds: bucket.GetUpperBound(), Replies: bucket.GetCumulativeCount()})
	}
	return traffic
}
