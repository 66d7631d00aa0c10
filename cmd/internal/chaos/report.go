package chaos

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"tiffin/cmd/internal/chaos/check"
	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/nemesis"
)

// Report is the verdict of a run.
type Report struct {
	Passed      bool           `json:"passed"`
	Seed        uint64         `json:"seed"`
	Seconds     float64        `json:"seconds"`
	Orders      int            `json:"orders"`
	GroupOrders int            `json:"groupOrders"` // among Orders
	Calls       Calls          `json:"calls"`
	Faults      map[string]int `json:"faults"` // how many of each fired
	Elections   int            `json:"elections"`
	Failover    *Failover      `json:"failover,omitempty"`
	Checks      []check.Result `json:"checks"`
	Page        string         `json:"page"`
	Kept        string         `json:"kept,omitempty"` // the directory of a failed run
}

// Calls counts requests by outcome. Refused is the failed ones that were answered on their merits, as a second tap is.
type Calls struct {
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Refused int `json:"refused"`
	Unknown int `json:"unknown"`
}

func (c Calls) String() string {
	return fmt.Sprintf("%d calls done, %d failed (%d on their merits), %d unknown", c.Done, c.Failed, c.Refused, c.Unknown)
}

func countCalls(calls []history.Call) (counts Calls) {
	for i := range calls {
		switch call := &calls[i]; {
		case call.Outcome == history.Done:
			counts.Done++
		case call.Outcome == history.Unknown:
			counts.Unknown++
		case call.Answered():
			counts.Refused++
			fallthrough
		default:
			counts.Failed++
		}
	}
	return counts
}

// Failover is about the kills of a leader that came with no other fault.
type Failover struct {
	Kills int `json:"kills"`
	// From the signal to the end of the first write that began after the process had gone.
	MedianSeconds float64 `json:"medianSeconds"`
	WorstSeconds  float64 `json:"worstSeconds"`
	AppErrors     int     `json:"appErrors"` // calls through the router that were not answered
}

func measureFailover(log *history.Log) *Failover {
	together := map[int]int{}
	for _, fault := range log.Faults {
		together[fault.Episode]++
	}
	var gaps []float64
	var unanswered int
	for _, fault := range log.Faults {
		if fault.Name != nemesis.KillLeader || together[fault.Episode] > 1 || fault.Failure != "" {
			continue
		}
		resumed := fault.End
		for i := range log.Calls {
			call := &log.Calls[i]
			if call.IsWrite() && call.Outcome == history.Done && call.Start >= fault.Fired {
				resumed = min(resumed, call.End)
			}
			if call.Node == "" && !call.Answered() && call.End >= fault.Start && call.Start <= fault.End {
				unanswered++
			}
		}
		gaps = append(gaps, (resumed - fault.Start).Seconds())
	}
	if len(gaps) == 0 {
		return nil
	}
	slices.Sort(gaps)
	return &Failover{Kills: len(gaps), MedianSeconds: gaps[len(gaps)/2], WorstSeconds: slices.Max(gaps), AppErrors: unanswered}
}

func (f *Failover) String() string {
	return fmt.Sprintf("writes resumed in a median of %.3f s and at worst %.3f s (lone kills of the leader: %d; errors that apps saw: %d)",
		f.MedianSeconds, f.WorstSeconds, f.Kills, f.AppErrors)
}

// judge runs the checks, unless the evidence for them could not be gathered.
func (r *run) judge(failure error) *Report {
	log := r.evidence.Log
	report := &Report{
		Seed: r.Seed, Seconds: r.evidence.Seconds, Calls: countCalls(log.Calls), Faults: map[string]int{},
		Elections: max(len(log.Reigns)-1, 0), Failover: measureFailover(log), Page: filepath.Join(r.dir, "report.html"),
	}
	for _, fault := range log.Faults {
		if fault.Failure == "" {
			report.Faults[fault.Name]++
		}
	}
	if failure != nil {
		recovered := check.Result{Name: "recovered", Claim: "the cell recovered, so that it could be checked"}
		for _, problem := range append(log.Mishaps, failure.Error()) {
			recovered.Fail("%s", problem)
		}
		report.Checks = []check.Result{recovered}
	} else {
		report.Orders, report.Checks = len(r.evidence.Final.Orders), check.All(&r.evidence, r.dir)
		report.GroupOrders, _ = r.evidence.Final.GroupOrders()
	}
	if report.Passed = !slices.ContainsFunc(report.Checks, func(result check.Result) bool { return result.Violations > 0 }); !report.Passed {
		report.Kept = r.dir
	}
	return report
}

// Summary is the run in one line. The page's template calls it.
func (r *Report) Summary() string {
	fired := 0
	for _, count := range r.Faults {
		fired += count
	}
	return fmt.Sprintf("%d faults of %d kinds and %d changes of leader in %.0f s; %d orders, %d of them by groups; %s",
		fired, len(r.Faults), r.Elections, r.Seconds, r.Orders, r.GroupOrders, r.Calls)
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table)
	for _, result := range r.Checks {
		verdict := "ok"
		if result.Violations > 0 {
			verdict = "FAILED"
		}
		fmt.Fprintf(table, "%s\t%s\t%s (%s)\n", verdict, result.Name, result.Claim, result.Examined)
		for _, violation := range result.Listed {
			fmt.Fprintf(table, "\t\t- %s\n", violation)
		}
		if more := result.Violations - len(result.Listed); more > 0 {
			fmt.Fprintf(table, "\t\t- and %d more\n", more)
		}
	}
	fmt.Fprintf(table, "\nRun:      %s\n", r.Summary())
	if r.Failover != nil {
		fmt.Fprintf(table, "Failover: %s\n", r.Failover)
	}
	fmt.Fprintf(table, "Report:   %s\n", r.Page)
	if r.Passed {
		fmt.Fprintf(table, "\nPASSED with --seed %d\n", r.Seed)
	} else {
		fmt.Fprintf(table, "\nFAILED with --seed %d; what it left is in %s\n", r.Seed, r.Kept)
	}
	return table.Flush()
}
