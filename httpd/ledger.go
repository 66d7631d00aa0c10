package httpd

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	maxStatementLines = 50_000
	// A statement is read in pieces, so that it holds up no apply for long.
	linesPerRead = 200
)

func getCityLedger(c *call) (any, error) {
	return c.readLatest(func(v view.Viewer) (any, error) { return v.Books(), nil })
}

func getOrderLedger(c *call) (any, error) {
	return c.readLatest(c.ofOrder(func(v view.Viewer, o *order.Order) any { return v.Entries(o) }))
}

func recordPayout(role order.Role) handler {
	return func(c *call) (any, error) {
		var body api.PayoutBody
		if err := c.decode(&body); err != nil {
			return nil, err
		}
		outcome, err := c.submit(&raftfsm.RecordPayout{Party: order.Actor{Role: role, ID: c.param("id")}, Amount: body.Amount, Reference: body.Reference})
		if err != nil {
			return nil, err
		}
		return api.Payout{EntryID: strconv.FormatUint(outcome.Payout.Entry, 10), PayoutBody: body, Balance: outcome.Payout.Balance}, nil
	}
}

func getStatement(role order.Role) handler {
	return func(c *call) (any, error) {
		party, err := c.party(role)
		if err != nil {
			return nil, err
		}
		asCSV, err := c.wantsCSV()
		if err != nil {
			return nil, err
		}
		first, last, err := c.days()
		if err != nil {
			return nil, err
		}
		statement := &api.Statement{ID: party.ID, Currency: c.config.City.Currency, From: first.Format(time.DateOnly), To: last.Format(time.DateOnly)}
		from, until := c.config.City.StartOf(first), c.config.City.StartOf(last.AddDate(0, 0, 1))
		if err := c.fill(statement, party, max(logtime.Of(from), 0), logtime.Of(until)); err != nil || !asCSV {
			return statement, err
		}
		file, err := view.StatementCSV(statement, cmp.Or(statement.ArchivedUntil, logtime.Of(from)).Clock().In(from.Location()))
		if err == nil {
			c.http.SetContentType("text/csv; charset=utf-8")
			c.http.Response.Header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s_%s_%s.csv"`, party.ID, statement.From, statement.To))
			c.http.Response.SetBodyRaw(file)
		}
		return nil, err
	}
}

func (c *call) wantsCSV() (bool, error) {
	switch format := c.query("format"); strings.ToLower(format) {
	case "":
		return strings.HasPrefix(string(c.http.Request.Header.Peek(fasthttp.HeaderAccept)), "text/csv"), nil
	case "csv":
		return true, nil
	case "json":
		return false, nil
	default:
		return false, refusal.New(refusal.InvalidRequest, "format: must be json or csv, not %.40q", format)
	}
}

// days reads the dates from and to. By default they are the month so far.
func (c *call) days() (first, last time.Time, err error) {
	var checker refusal.Checker
	date := func(field, usual string) time.Time {
		text := cmp.Or(c.query(field), usual)
		day, err := time.Parse("2006-1-2", text)
		if err != nil {
			checker.Fail(field, "must be a date such as 2030-01-31, not %.40q", text)
		}
		return day
	}
	last = date("to", c.node.Now().Clock().In(c.config.City.Zone()).Format(time.DateOnly))
	if first = date("from", last.Format("2006-01")+"-01"); first.After(last) {
		checker.Fail("from", "%s is after to, which is %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
	}
	return first, last, checker.Err()
}

// fill adds a party's lines from one time up to another.
func (c *call) fill(statement *api.Statement, party order.Actor, from, until logtime.Time) error {
	var lines []raftfsm.StatementLine
	_, err := c.readLatest(func(v view.Viewer) (any, error) {
		if archived := v.State.Archived().Until; until <= archived {
			return nil, refusal.New(refusal.InvalidRequest, "to: the ledger has been archived up to %s", archived)
		} else if from < archived {
			from, statement.ArchivedUntil = archived, archived
		}
		statement.OpeningBalance = v.State.Owed(party)
		if lines = v.State.Statement(party, from, 0, linesPerRead); len(lines) > 0 {
			statement.OpeningBalance = lines[0].Balance - lines[0].Amount
		}
		return nil, v.State.CheckParty(party)
	})
	for statement.ClosingBalance = statement.OpeningBalance; err == nil && len(lines) > 0; {
		for i := range lines {
			if lines[i].Entry.At >= until {
				return nil
			} else if len(statement.Lines) == maxStatementLines {
				return refusal.New(refusal.TooLarge, "from, to: the statement has more than %d lines; ask for fewer days", maxStatementLines)
			}
			view.AddLine(statement, &lines[i])
		}
		last := lines[len(lines)-1]
		c.node.View(func(s *raftfsm.State) { lines = s.Statement(party, last.Entry.At, last.Number+1, linesPerRead) })
	}
	return err
}
