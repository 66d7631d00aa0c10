package httpd

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// payoutRunTimeout is shorter than the Timeout of api.StartPayoutRun, so that the node answers before a router gives up.
const payoutRunTimeout = 50 * time.Second

func init() {
	handle(api.StartPayoutRun, startPayoutRun)
	handle(api.ListPayoutRuns, listPayoutRuns)
	handle(api.GetPayoutRun, getPayoutRun)
}

func startPayoutRun(c *call, body api.PayoutRunBody) (api.PayoutRun, error) {
	outcome, err := c.submit(&command.StartPayoutRun{AfterRestore: body.AfterRestore})
	if err != nil {
		return api.PayoutRun{}, err
	}
	ctx, cancel := context.WithTimeout(c.Running, payoutRunTimeout)
	defer cancel()
	run, err := c.node.AwaitPayoutRun(ctx, outcome.PayoutRunID)
	if err != nil {
		return api.PayoutRun{}, err
	}
	return view.PayoutRun(run, c.config.City.Currency), nil
}

func listPayoutRuns(c *call, _ api.None) (api.PayoutRuns, error) {
	cursor, cursorErr := c.numberCursor()
	limit, limitErr := c.limit()
	if err := cmp.Or(cursorErr, limitErr); err != nil {
		return api.PayoutRuns{}, err
	}
	return readLatest(c, func(v view.Viewer) (page api.PayoutRuns, err error) {
		next := cmp.Or(cursor, v.State.LastPayoutRun())
		for next != 0 && len(page.Runs) < limit {
			run := v.State.PayoutRun(next)
			if run == nil {
				return page, errBadCursor
			}
			page.Runs = append(page.Runs, view.PayoutRun(run, c.config.City.Currency))
			next = run.Previous
		}
		page.NextCursor = formatNumberCursor(next)
		return page, nil
	})
}

func getPayoutRun(c *call, _ api.None) (api.PayoutRunPage, error) {
	asCSV, formatErr := c.wantsWholeCSV()
	skip, cursorErr := c.numberCursor()
	limit, limitErr := c.limit()
	if err := cmp.Or(formatErr, cursorErr, limitErr); err != nil {
		return api.PayoutRunPage{}, err
	}
	run, err := readLatest(c, c.payoutRunInPath)
	if err != nil {
		return api.PayoutRunPage{}, err
	}
	page := api.PayoutRunPage{PayoutRun: view.PayoutRun(run, c.config.City.Currency)}
	if asCSV {
		return page, c.sendBankFile(run)
	}
	page.Payouts = c.readRunPayouts(run, skip, limit)
	if shown := skip + uint64(len(page.Payouts)); shown < run.Payouts {
		page.NextCursor = formatNumberCursor(shown)
	}
	return page, nil
}

func (c *call) payoutRunInPath(v view.Viewer) (*state.PayoutRun, error) {
	id, err := strconv.ParseUint(c.param("runId"), 10, 64)
	run := v.State.PayoutRun(id)
	if err != nil || run == nil {
		return nil, refusal.New(refusal.NotFound, "runId: there is no payout run %.40q", c.param("runId"))
	}
	return run, nil
}

// sendBankFile refuses a run that has not finished, since a bank that got part of it would later get that part again.
func (c *call) sendBankFile(run *state.PayoutRun) error {
	if !run.IsFinished() {
		return refusal.New(refusal.WrongState, "runId: the run has not finished; ask again in a moment")
	}
	file, err := view.PayoutsCSV(c.readRunPayouts(run, 0, math.MaxInt), c.config.City.Currency)
	if err == nil {
		c.sendCSV(file, c.config.City.ID, "payouts", strconv.FormatUint(run.ID, 10))
	}
	return err
}

// readRunPayouts returns up to limit of the payouts that a run counts, without the first few.
func (c *call) readRunPayouts(run *state.PayoutRun, skip uint64, limit int) (payouts []api.RunPayout) {
	end := skip + min(uint64(limit), run.Payouts-min(skip, run.Payouts))
	for from := skip; from < end; from += linesPerRead {
		c.view(func(v view.Viewer) {
			for _, payout := range v.State.RunPayouts(run.ID, from, int(min(linesPerRead, end-from))) {
				payouts = append(payouts, v.RunPayout(payout))
			}
		})
	}
	return payouts
}
