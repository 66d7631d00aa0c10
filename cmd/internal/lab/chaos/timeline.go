package chaos

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/nemesis"
)

// The timeline's measures, in the page's pixels.
const (
	margin          = 110.0
	laneHeight      = 22.0
	chartHeight     = 130.0
	gap             = 26.0
	pixelsPerSecond = 17.0
	leastWidth      = 1100.0
	bucketWidth     = 4.0

	// The ends of the latency axis.
	fastest = time.Millisecond
	slowest = 10 * time.Second
)

// timeline is a drawing of a run, with one time axis under every part.
type timeline struct {
	Width, Height float64
	Boxes         []box
	Lines         []line
	Labels        []label

	seconds float64 // the length of the time axis
	top     float64 // where the next part is drawn
}

type box struct {
	X, Y, W, H       float64
	Class, Text, Tip string
}

type line struct{ Class, Points string }

type label struct {
	X, Y        float64
	Class, Text string
}

// bucket is the calls through the router that ended in one slice of time.
type bucket struct {
	done, unserved, unknown float64
	latencies               []time.Duration
}

func drawTimeline(log *history.Log) *timeline {
	t := &timeline{top: gap, seconds: 1}
	for _, call := range log.Calls {
		if call.IsWrite() {
			t.seconds = max(t.seconds, math.Ceil(call.End.Seconds()))
		}
	}
	t.Width = margin + max(t.seconds*pixelsPerSecond, leastWidth)
	t.drawFaults(log.Faults)
	t.drawLeaders(log.Leaderships)
	buckets := t.sortIntoBuckets(log.Calls)
	t.drawThroughput(buckets)
	t.drawLatency(buckets)
	for second := 0.0; second < t.seconds; second += 5 {
		t.Labels = append(t.Labels, label{t.x(second), t.top, "tick", fmt.Sprintf("%.0f s", second)})
		points := fmt.Sprintf("%.1f,%.0f %.1[1]f,%.0[3]f", t.x(second), gap, t.top-gap/2)
		t.Lines = append(t.Lines, line{"grid", points})
	}
	t.Height = t.top + gap/2
	return t
}

func (t *timeline) x(seconds float64) float64 {
	return margin + min(seconds/t.seconds, 1)*(t.Width-margin)
}

func (t *timeline) heading(text string) {
	t.Labels = append(t.Labels, label{0, t.top - 6, "heading", text})
}

func (t *timeline) lane(name string) {
	t.Labels = append(t.Labels, label{margin - 8, t.top + laneHeight*0.7, "axis", name})
	t.top += laneHeight
}

func (t *timeline) span(from, to history.Moment, class, text, tip string) {
	x := t.x(from.Seconds())
	t.Boxes = append(t.Boxes, box{x, t.top + 2, max(t.x(to.Seconds())-x, 2), laneHeight - 4, class, text, tip})
}

func (t *timeline) drawFaults(faults []history.Fault) {
	if len(faults) == 0 {
		return
	}
	t.heading("Faults")
	for _, group := range nemesis.Groups {
		for _, fault := range faults {
			if fault.Group == group {
				tip := fmt.Sprintf("%s: %s, from %.1f s to %.1f s",
					fault.Name, fault.Target, fault.Start.Seconds(), fault.End.Seconds())
				shortName := strings.TrimPrefix(strings.TrimPrefix(fault.Name, group+"-"), "partition-")
				t.span(fault.Start, fault.End, "fault "+group, shortName, tip)
			}
		}
		t.lane(group)
	}
	t.top += gap
}

func (t *timeline) drawLeaders(leaderships []history.Leadership) {
	t.heading("Leader")
	byNode := map[string][]history.Leadership{}
	for _, leadership := range leaderships {
		byNode[leadership.Node] = append(byNode[leadership.Node], leadership)
	}
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		for _, leadership := range byNode[node] {
			tip := fmt.Sprintf("%s in term %d", node, leadership.Term)
			t.span(leadership.Start, leadership.End, "leadership", fmt.Sprint(leadership.Term), tip)
		}
		t.lane(node)
	}
	t.top += gap
}

func (t *timeline) sortIntoBuckets(calls []history.Call) []bucket {
	buckets := make([]bucket, int((t.Width-margin)/bucketWidth))
	perSecond := float64(len(buckets)) / t.seconds
	for i := range calls {
		call := &calls[i]
		at := int(call.End.Seconds() * perSecond)
		if call.Node != "" || at >= len(buckets) {
			continue
		}
		b := &buckets[at]
		b.latencies = append(b.latencies, (call.End - call.Start).Duration())
		switch {
		case call.Answered():
			b.done += perSecond
		case call.Outcome == history.Unknown:
			b.unknown += perSecond
		default:
			b.unserved += perSecond
		}
	}
	return buckets
}

// level draws a labelled grid line at a share of the chart's height.
func (t *timeline) level(share float64, text string) {
	y := t.top + chartHeight*(1-share)
	t.Labels = append(t.Labels, label{margin - 8, y + 4, "axis", text})
	t.Lines = append(t.Lines, line{"grid", fmt.Sprintf("%.0f,%.1f %.0f,%.1[2]f", margin, y, t.Width)})
}

func (t *timeline) drawThroughput(buckets []bucket) {
	const round = 200
	t.heading("Calls a second")
	t.top += gap / 3
	most := 1.0
	for _, b := range buckets {
		most = max(most, b.done+b.unserved+b.unknown)
	}
	most = math.Ceil(most/round) * round
	classes := []string{"done", "failed", "unknown"}
	for i, b := range buckets {
		y := t.top + chartHeight
		tip := fmt.Sprintf("%.0f answered, %.0f not served, %.0f unknown", b.done, b.unserved, b.unknown)
		for part, rate := range []float64{b.done, b.unserved, b.unknown} {
			if height := chartHeight * rate / most; rate > 0 {
				y -= height
				x := margin + float64(i)*bucketWidth
				t.Boxes = append(t.Boxes, box{x, y, bucketWidth, height, classes[part], "", tip})
			}
		}
	}
	for _, share := range []float64{0, 0.5, 1} {
		t.level(share, fmt.Sprintf("%.0f", most*share))
	}
	t.top += chartHeight + gap*1.2
}

func (t *timeline) drawLatency(buckets []bucket) {
	t.heading("Latency")
	t.top += gap / 3
	share := func(d time.Duration) float64 {
		clamped := min(max(d, fastest), slowest)
		return math.Log(float64(clamped)/float64(fastest)) / math.Log(float64(slowest/fastest))
	}
	var median, tail strings.Builder
	for i, b := range buckets {
		if count := len(b.latencies); count > 0 {
			slices.Sort(b.latencies)
			x := margin + (float64(i)+0.5)*bucketWidth
			fmt.Fprintf(&median, "%.1f,%.1f ", x, t.top+chartHeight*(1-share(b.latencies[count/2])))
			fmt.Fprintf(&tail, "%.1f,%.1f ", x, t.top+chartHeight*(1-share(b.latencies[count*99/100])))
		}
	}
	for d := fastest; d <= slowest; d *= 10 {
		t.level(share(d), d.String())
	}
	t.Lines = append(t.Lines, line{"tail", tail.String()}, line{"median", median.String()})
	t.top += chartHeight + gap
}
