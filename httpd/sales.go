package httpd

import (
	"cmp"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// maxSalesDays is two years.
const maxSalesDays = 732

func init() { handle(api.GetSales, getSales) }

func getSales(c *call, _ api.None) (api.Sales, error) {
	asCSV, formatErr := c.wantsCSV()
	first, last, daysErr := c.statementDays()
	if err := cmp.Or(formatErr, daysErr); err != nil {
		return api.Sales{}, err
	}
	if !last.Before(first.AddDate(0, 0, maxSalesDays)) {
		return api.Sales{}, refusal.New(refusal.TooLarge, "from, to: the report has more than %d days; ask for fewer", maxSalesDays)
	}
	completeFrom, err := readLatest(c, func(v view.Viewer) (logtime.Time, error) {
		return v.State.SalesCompleteFrom(), checkSalesCounted(v.State)
	})
	if err != nil {
		return api.Sales{}, err
	}

	city := &c.config.City
	report := api.Sales{Currency: city.Currency, From: first.Format(time.DateOnly), To: last.Format(time.DateOnly)}
	if logtime.Of(city.StartOf(first)) < completeFrom {
		report.CompleteFrom = completeFrom
	}
	for date := first; !date.After(last); date = date.AddDate(0, 0, 1) {
		from, until := city.StartOf(date), city.StartOf(date.AddDate(0, 0, 1))
		day := api.SalesDay{Day: date.Format(time.DateOnly)}
		// A day is read at a time, so that the state's read lock never delays an apply for long.
		c.node.View(func(s *state.View) { day.Sales = s.SalesBetween(logtime.Of(from), logtime.Of(until)) })
		report.Days = append(report.Days, day)
		report.Totals.Add(day.Sales)
	}
	if asCSV {
		return report, c.sendSalesCSV(&report)
	}
	return report, nil
}

func checkSalesCounted(s *state.View) error {
	switch {
	case s.Version() == state.Version1:
		return command.ErrNotUpgraded
	case s.IsRecounting():
		return refusal.Shed("city: it is still adding up the sales from before its upgrade")
	default:
		return nil
	}
}

func (c *call) sendSalesCSV(report *api.Sales) error {
	// A file has no place for completeFrom, and must not pass for whole without it.
	if report.CompleteFrom != 0 {
		return refusal.New(refusal.InvalidRequest, "from: the sales lack orders that were archived, up to %s", report.CompleteFrom)
	}
	file, err := view.SalesCSV(report)
	if err == nil {
		c.sendCSV(file, c.config.City.ID, "sales", report.From, report.To)
	}
	return err
}
