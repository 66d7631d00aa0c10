package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"tiffin/cmd/internal/lab/chaos/check"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/nemesis"
	"tiffin/cmd/internal/lab/chaos/workload"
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
	Restore     *check.Damage  `json:"restore,omitempty"`
	Checks      []check.Result `json:"checks"`
	NotRun      []check.Result `json:"notRun,omitempty"` // the checks whose evidence could not be read
	Page        string         `json:"page"`
	Kept        string         `json:"kept,omitempty"` // the directory of a failed run
}

// Calls counts requests by outcome. Refused counts those of the failed calls that the city refused for a business
// reason, such as a second tap on a button.
type Calls struct {
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Refused int `json:"refused"`
	Unknown int `json:"unknown"`
}

func (c Calls) String() string {
	return fmt.Sprintf("%d calls done, %d failed (%d on their merits), %d unknown",
		c.Done, c.Failed, c.Refused, c.Unknown)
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
			counts.Failed++
		default:
			counts.Failed++
		}
	}
	return counts
}

// Failover measures how the cell recovered from those kills of a leader that were combined with no other fault.
type Failover struct {
	Kills int `json:"kills"`
	// The times run from the signal to the end of the first write that began after the process had exited.
	MedianSeconds float64 `json:"medianSeconds"`
	WorstSeconds  float64 `json:"worstSeconds"`
	AppErrors     int     `json:"appErrors"` // calls through the router that were not answered
}

func measureFailover(log *history.Log) *Failover {
	faultsInEpisode := map[int]int{}
	for _, fault := range log.Faults {
		faultsInEpisode[fault.Episode]++
	}
	var gaps []float64
	var unanswered int
	for _, fault := range log.Faults {
		if fault.Name != nemesis.KillLeader || faultsInEpisode[fault.Episode] > 1 || fault.Failure != "" {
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
	return &Failover{
		Kills:         len(gaps),
		MedianSeconds: gaps[len(gaps)/2],
		WorstSeconds:  slices.Max(gaps),
		AppErrors:     unanswered,
	}
}

func (f *Failover) String() string {
	const format = "writes resumed in a median of %.3f s and at worst %.3f s " +
		"(lone kills of the leader: %d; errors that apps saw: %d)"
	return fmt.Sprintf(format, f.MedianSeconds, f.WorstSeconds, f.Kills, f.AppErrors)
}

// buildReport runs every check for which there is evidence. failure is the error that ended the run early, if any.
func (r *run) buildReport(failure error) *Report {
	log := r.evidence.Log
	report := &Report{
		Seed:      r.Seed,
		Seconds:   r.evidence.Seconds,
		Calls:     countCalls(log.Calls),
		Faults:    map[string]int{},
		Elections: max(len(log.Leaderships)-1, 0),
		Failover:  measureFailover(log),
		Page:      filepath.Join(r.dir, "report.html"),
	}
	for _, fault := range log.Faults {
		if fault.Failure == "" {
			report.Faults[fault.Name]++
		}
	}
	if r.evidence.Final == nil {
		// The run broke off before anything was gathered.
		r.evidence.Final = &workload.Final{}
		for _, source := range check.Sources {
			r.evidence.MarkUnread(source, errors.New("the run broke off"))
		}
	}
	report.Orders = len(r.evidence.Final.Orders)
	report.GroupOrders, _ = r.evidence.Final.GroupOrders()
	results := check.All(&r.evidence, r.dir)
	if r.evidence.Loss != nil {
		afterLoss, damage := check.AfterLoss(&r.evidence, r.evidence.Loss)
		results = append(results, afterLoss...)
		report.Restore = damage
		report.Faults[nemesis.LoseCell]++
	}
	for _, result := range results {
		if result.NotRun {
			report.NotRun = append(report.NotRun, result)
		} else {
			report.Checks = append(report.Checks, result)
		}
	}
	if failure != nil || len(r.evidence.Unread) > 0 {
		report.Checks = append(report.Checks, notRecovered(failure, &r.evidence, report.NotRun))
	}
	isViolated := func(result check.Result) bool { return result.Violations > 0 }
	report.Passed = !slices.ContainsFunc(report.Checks, isViolated)
	if !report.Passed {
		report.Kept = r.dir
	}
	return report
}

// notRecovered fails a run whose evidence is incomplete, since a check that could not run has not passed.
func notRecovered(failure error, evidence *check.Evidence, notRun []check.Result) check.Result {
	result := check.Result{Name: "recovered", Claim: "the cell recovered, so that it could be checked"}
	if failure != nil {
		result.Fail("%v", failure)
	}
	for _, source := range check.Sources {
		coveredByOrders := source == check.AllOrders && !evidence.Has(check.Orders)
		if !evidence.Has(source) && !coveredByOrders {
			result.Fail("could not read %s: %s", source, evidence.Unread[source])
		}
	}
	var names []string
	for _, skipped := range notRun {
		names = append(names, skipped.Name)
	}
	result.Examined = "checks that could not run: " + cmp.Or(strings.Join(names, ", "), "none")
	return result
}

func verdictOf(result check.Result) string {
	switch {
	case result.Violations > 0:
		return "FAILED"
	case result.NotRun:
		return "not run"
	case len(result.Missing) > 0:
		return "in part"
	}
	return "ok"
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
	for _, result := range slices.Concat(r.Checks, r.NotRun) {
		fmt.Fprintf(table, "%s\t%s\t%s (%s)\n", verdictOf(result), result.Name, result.Claim, result.Examined)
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
	if r.Restore != nil {
		fmt.Fprintf(table, "Restore:  %s\n", r.Restore)
	}
	fmt.Fprintf(table, "Report:   %s\n", r.Page)
	if r.Passed {
		fmt.Fprintf(table, "\nPASSED with --seed %d\n", r.Seed)
	} else {
		fmt.Fprintf(table, "\nFAILED with --seed %d; what it left is in %s\n", r.Seed, r.Kept)
	}
	return table.Flush()
}
