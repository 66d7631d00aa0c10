package view

import (
	"slices"
	"strconv"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// AddLine puts an entry at the end of a statement.
func AddLine(statement *api.Statement, from *state.StatementLine) {
	entry := from.Entry
	line := api.StatementLine{
		EntryID: strconv.FormatUint(from.Number, 10), At: entry.At, Kind: entry.Kind.String(),
		ChildID: childOfEntry(entry), Reference: entry.Reference, Reason: entry.Reason, Balance: from.Balance,
	}
	if entry.Order != 0 {
		line.OrderID = order.ID(entry.Order).String()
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
	case ledger.Adjusted:
		return &earnings.Adjustments
	case ledger.Refunded:
		if posting.Account.Book == ledger.Tax {
			return &earnings.Tax
		}
		return &earnings.Refunds
	case ledger.Cash:
		return &earnings.Cash
	default:
		return &earnings.Payouts
	}
}

// StatementCSV formats a statement for a spreadsheet, in local time and major units of the currency.
func StatementCSV(statement *api.Statement, from time.Time) ([]byte, error) {
	decimals := func(amounts ...int64) (cells []string) {
		for _, minor := range amounts {
			cells = append(cells, majorUnits(minor, statement.Currency))
		}
		return cells
	}
	// Programs may read the columns by position, so a new one goes at the end.
	row := func(line *api.StatementLine, at time.Time) []string {
		return slices.Concat(
			[]string{at.In(from.Location()).Format(time.DateTime), line.EntryID, line.Kind, line.ChildID, statement.Currency},
			decimals(line.Sales, line.Tax, line.Commission, line.Coupons, line.Pay, line.Tips, line.Payouts, line.Amount, line.Balance),
			[]string{asText(line.Reference)},
			decimals(line.Adjustments, line.Refunds, line.Cash),
			[]string{asText(line.OrderID), asText(line.Reason)},
		)
	}
	rows := [][]string{
		{
			"time", "entry", "kind", "child", "currency",
			"sales", "tax", "commission", "coupons", "pay", "tips", "payouts", "amount", "balance", "reference",
			"adjustments", "refunds", "cash", "order", "reason",
		},
		row(&api.StatementLine{Kind: "opening", Balance: statement.OpeningBalance}, from),
	}
	for i := range statement.Lines {
		rows = append(rows, row(&statement.Lines[i], statement.Lines[i].At.Clock()))
	}
	return forSpreadsheet(rows)
}
