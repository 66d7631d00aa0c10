package books

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"text/tabwriter"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Run is a payout run that has finished.
type Run struct {
	api.PayoutRun

	writer writer
}

// StartRun pays every positive balance. If it cannot tell whether the run started, its error says how to find out.
func StartRun(operator *client.Caller, city, key string, body api.PayoutRunBody) (*Run, error) {
	run := new(Run)
	err := operator.Do(http.MethodPost, client.CityPath(city, "payout-runs"), key, body, &run.PayoutRun)
	_, unanswered := errors.AsType[*client.NoReply](err)
	if unanswered || client.CodeOf(err) == refusal.OutcomeUnknown {
		return nil, fmt.Errorf("%w\nThe run may have started. Repeat this command with --key %s to get that same run", err, key)
	}
	if err != nil {
		return nil, err
	}
	run.writer = writerFor(operator, city)
	return run, nil
}

// Print says what the run paid.
func (r *Run) Print(out io.Writer) error {
	text := fmt.Sprintf("Run %s pays %s. Payouts: %d.\n", r.RunID, r.writer.money(r.Total, r.Currency), r.Count)
	if r.WithoutAccount > 0 {
		text += fmt.Sprintf("Payouts with no bank account, which you must send in some other way: %d.\n", r.WithoutAccount)
	}
	_, err := io.WriteString(out, text)
	return err
}

// Runs is a city's payout runs, newest first.
type Runs struct {
	Runs []api.PayoutRun `json:"runs"`

	writer writer
}

// FetchRuns reads every page of a city's runs.
func FetchRuns(operator *client.Caller, city string) (*Runs, error) {
	all := new(Runs)
	err := client.ReadPages(operator, city, "payout-runs", func(page *api.PayoutRuns) *string {
		all.Runs = append(all.Runs, page.Runs...)
		return page.NextCursor
	})
	if err != nil {
		return nil, err
	}
	all.writer = writerFor(operator, city)
	return all, nil
}

// Print lists the runs.
func (r *Runs) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "run\tstarted, in UTC\tby\tpayouts\ttotal")
	for _, run := range r.Runs {
		total := r.writer.money(run.Total, run.Currency)
		if run.FinishedAt == 0 {
			total += " so far"
		}
		started := run.StartedAt.Clock().UTC().Format(time.DateTime)
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", run.RunID, started, run.StartedBy, run.Count, total)
	}
	return table.Flush()
}
