package bench

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// Report has a result for each workload.
type Report struct {
	Results []*Result `json:"results"`
}

// Speed is how many correct replies came each second, and how long they took.
type Speed struct {
	PerSecond float64 `json:"perSecond"`
	P50       float64 `json:"p50Ms"`
	P99       float64 `json:"p99Ms"`
}

// Result is one measurement.
type Result struct {
	Workload string `json:"workload"`
	Speed
	Slowest    float64   `json:"slowestMs"`
	Correct    int       `json:"correct"`
	Wrong      int       `json:"wrong"`
	FirstWrong string    `json:"firstWrong,omitempty"`
	Footprint  Footprint `json:"footprint,omitzero"`
	Details    []Detail  `json:"details,omitempty"`

	Peer   *Peer     `json:"peer,omitempty"`
	Ratio  float64   `json:"ratio,omitzero"`   // of the rates
	Ratios []float64 `json:"ratios,omitempty"` // of every round

	sample   []byte    // a reply, for a peer to serve
	requests []request // for wrk to send
}

// Detail is a figure that only some workload has.
type Detail struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Peer is another system's speed at the same work.
type Peer struct {
	Name string `json:"name"`
	Speed
}

func (r *Result) add(name string, value float64) { r.Details = append(r.Details, Detail{name, value}) }

func (r *Result) summary() string {
	text := fmt.Sprintf("%.0f a second, p50 %.3g ms, p99 %.3g ms", r.PerSecond, r.P50, r.P99)
	if r.Peer != nil {
		text += fmt.Sprintf("; %s %.0f, %.2f×", r.Peer.Name, r.Peer.PerSecond, r.Ratio)
	}
	return text
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "workload\ta second\tp50 ms\tp99 ms\twrong\tnode heap MiB\trouter heap MiB\tstate MiB\t")
	fmt.Fprintln(table, "peer\ta second\tp50 ms\tp99 ms\tratio")
	for _, x := range r.Results {
		fmt.Fprintf(table, "%s\t%.0f\t%.3g\t%.3g\t%d\t", x.Workload, x.PerSecond, x.P50, x.P99, x.Wrong)
		fmt.Fprintf(table, "%.0f\t%.0f\t%.0f\t", x.Footprint.NodeHeap, x.Footprint.RouterHeap, x.Footprint.State)
		if x.Peer == nil {
			fmt.Fprintln(table, "-\t-\t-\t-\t-")
		} else {
			fmt.Fprintf(table,
				"%s\t%.0f\t%.3g\t%.3g\t%.2f\n", x.Peer.Name, x.Peer.PerSecond, x.Peer.P50, x.Peer.P99, x.Ratio)
		}
	}
	for _, x := range r.Results {
		if len(x.Details) > 0 || x.Wrong > 0 {
			fmt.Fprintf(table, "\n%s\n", x.Workload)
		}
		for _, detail := range x.Details {
			fmt.Fprintf(table, "  %s\t%.5g\n", detail.Name, detail.Value)
		}
		if x.Wrong > 0 {
			fmt.Fprintf(table, "  the first wrong reply: %s\n", x.FirstWrong)
		}
	}
	return table.Flush()
}
