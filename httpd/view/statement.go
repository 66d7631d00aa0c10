package view

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strconv"
	"time"

	"github.com/bojanz/currency"

	"tiffin/httpd/api"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/state"
)

// AddLine puts an entry at the end of a statement.
func AddLine(statement *api.Statement, from *state.StatementLine) {
	entry := from.Entry
	line := api.StatementLine{
		EntryID: strconv.FormatUint(from.Number, 10), At: entry.At, Kind: entry.Kind.String(),
		ChildID: childOfEntry(entry), Reference: entry.Reference, Balance: from.Balance,
	}
	for _, posting := range from.Postings {
		for _, earnings := range []*api.Earnings{&line.Earnings, &statement.Totals} {
			*columnOf(earnings, posting) -= posting.Amount
			earnings.Amount -= posting.Amount
		}
	}
	statement.Lines = append(statement.Lines, line)
	statement.ClosingBalance = line.Balance
}

func columnOf(earnings *api.Earnings, posting ledger.Posting) *int64 {
	switch posting.Purpose {
	case ledger.Sale:
		if posting.Account.Book == ledger.Tax {
			return &earnings.Tax
		}
		return &earnings.Sales
	case ledger.Commission:
		return &earnings.Commission
	case ledger.Coupon:
		return &earnings.Coupons
	case ledger.Pay:
		return &earnings.Pay
	case ledger.Tip:
		return &earnings.Tips
	default:
		return &earnings.Payouts
	}
}

// StatementCSV formats a statement for a spreadsheet, in local time and major units of the currency.
func StatementCSV(statement *api.Statement, from time.Time) ([]byte, error) {
	decimal := func(minor int64) string {
		amount, _ := currency.NewAmountFromInt64(minor, statement.Currency) // the code was checked at start
		return amount.Number()
	}
	row := func(line *api.StatementLine, at time.Time) []string {
		cells := []string{at.In(from.Location()).Format(time.DateTime), line.EntryID, line.Kind, line.ChildID, statement.Currency}
		amounts := []int64{
			line.Sales, line.Tax, line.Commission, line.Coupons, line.Pay, line.Tips, line.Payouts, line.Amount, line.Balance,
		}
		for _, minor := range amounts {
			cells = append(cells, decimal(minor))
		}
		return append(cells, asText(line.Reference))
	}
	rows := [][]string{
		{
			"time", "entry", "kind", "child", "currency",
			"sales", "tax", "commission", "coupons", "pay", "tips", "payouts", "amount", "balance", "reference",
		},
		row(&api.StatementLine{Kind: "opening", Balance: statement.OpeningBalance}, from),
	}
	for i := range statement.Lines {
		rows = append(rows, row(&statement.Lines[i], statement.Lines[i].At.Clock()))
	}
	file := bytes.NewBufferString("\uFEFF") // without it, Excel takes UTF-8 for a legacy encoding
	writer := csv.NewWriter(file)
	writer.UseCRLF = true
	err := writer.WriteAll(rows)
	return file.Bytes(), err
}

var (
	// A spreadsheet in another locale may start a new cell at any of these separators.
	formulaInside = regexp.MustCompile(`([;,\t\r\n][\s"]*)([=+\-@])`)
	notAWord      = regexp.MustCompile(`^\PL`)
)

// asText keeps a spreadsheet from taking a person's text for a formula, number or date.
func asText(text string) string {
	return notAWord.ReplaceAllString(formulaInside.ReplaceAllString(text, "$1'$2"), "'$0")
}
