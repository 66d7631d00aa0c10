package httpd

import (
	"cmp"
	"strconv"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	maxStatementLines = 50_000
	// A statement or a list is read in pieces of this many lines, so that the state's read lock never delays an apply for long.
	linesPerRead = 200
)

func init() {
	handle(api.GetCityLedger, getCityLedger)
	handle(api.GetOrderLedger, getOrderLedger)
	handle(api.PayRestaurant, recordPayout(order.Restaurant))
	handle(api.PayCourier, recordPayout(order.Courier))
	handle(api.GetRestaurantStatement, getStatement(order.Restaurant))
	handle(api.GetCourierStatement, getStatement(order.Courier))
}

func getCityLedger(c *call, _ api.None) (api.Books, error) {
	return readLatest(c, func(v view.Viewer) (api.Books, error) { return v.Books(), nil })
}

func getOrderLedger(c *call, _ api.None) (api.Entries, error) {
	return readOrder(c, view.Viewer.Entries)
}

func recordPayout(role order.Role) func(*call, api.PayoutBody) (api.Payout, error) {
	return func(c *call, body api.PayoutBody) (api.Payout, error) {
		outcome, err := c.submit(&command.RecordPayout{
			Party:     c.partyInPath(role),
			Amount:    body.Amount,
			Reference: body.Reference,
			Advance:   body.Advance,
		})
		if err != nil {
			return api.Payout{}, err
		}
		payout := outcome.Payout
		return api.Payout{EntryID: strconv.FormatUint(payout.Entry, 10), PayoutBody: body, Balance: payout.Balance}, nil
	}
}

func getStatement(role order.Role) func(*call, api.None) (api.Statement, error) {
	return func(c *call, _ api.None) (api.Statement, error) {
		party, partyErr := c.authorisedParty(role)
		asCSV, formatErr := c.wantsCSV()
		first, last, daysErr := c.statementDays()
		if err := cmp.Or(partyErr, formatErr, daysErr); err != nil {
			return api.Statement{}, err
		}
		statement := api.Statement{
			ID:       party.ID,
			Currency: c.config.City.Currency,
			From:     first.Format(time.DateOnly),
			To:       last.Format(time.DateOnly),
		}
		from := c.config.City.StartOf(first)
		until := c.config.City.StartOf(last.AddDate(0, 0, 1))
		err := c.fillStatement(&statement, party, max(logtime.Of(from), 0), logtime.Of(until))
		if err == nil && asCSV {
			err = c.writeCSV(&statement, from)
		}
		return statement, err
	}
}

// writeCSV replies with a statement as a file. from is the start of the first day, in the city's time zone.
func (c *call) writeCSV(statement *api.Statement, from time.Time) error {
	opening := cmp.Or(statement.ArchivedUntil, logtime.Of(from))
	file, err := view.StatementCSV(statement, opening.Clock().In(from.Location()))
	if err != nil {
		return err
	}
	c.sendCSV(file, statement.ID, statement.From, statement.To)
	return nil
}

// statementDays reads the query parameters from and to. By default they cover the current month up to today.
func (c *call) statementDays() (first, last time.Time, err error) {
	var checker refusal.Checker
	date := func(field, fallback string) time.Time {
		text := cmp.Or(c.query(field), fallback)
		day, err := time.Parse("2006-1-2", text)
		if err != nil {
			checker.Fail(field, "must be a date such as 2030-01-31, not %.40q", text)
		}
		return day
	}
	today := c.node.Now().Clock().In(c.config.City.Zone())
	last = date("to", today.Format(time.DateOnly))
	first = date("from", last.Format("2006-01")+"-01")
	if first.After(last) {
		checker.Fail("from", "%s is after to, which is %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
	}
	return first, last, checker.Err()
}

// fillStatement adds a party's balances, and their lines from one time up to another.
func (c *call) fillStatement(statement *api.Statement, party order.Actor, from, until logtime.Time) error {
	lines, err := readLatest(c, func(v view.Viewer) ([]state.StatementLine, error) {
		archived := v.State.Archived().Until
		if until <= archived {
			return nil, refusal.New(refusal.InvalidRequest, "to: the ledger has been archived up to %s", archived)
		}
		if from < archived {
			from = archived
			statement.ArchivedUntil = archived
		}
		statement.OpeningBalance = v.State.Owed(party)
		lines := v.State.Statement(party, from, 0, linesPerRead)
		if len(lines) > 0 {
			statement.OpeningBalance = lines[0].Balance - lines[0].Amount
		}
		return lines, v.State.CheckParty(party)
	})
	if err != nil {
		return err
	}
	statement.ClosingBalance = statement.OpeningBalance
	for len(lines) > 0 {
		for i := range lines {
			if lines[i].Entry.At >= until {
				return nil
			}
			if len(statement.Lines) == maxStatementLines {
				return refusal.New(refusal.TooLarge, "from, to: the statement has more than %d lines; ask for fewer days", maxStatementLines)
			}
			view.AddLine(statement, &lines[i])
		}
		last := lines[len(lines)-1]
		c.node.View(func(s *state.View) { lines = s.Statement(party, last.Entry.At, last.Number+1, linesPerRead) })
	}
	return nil
}
