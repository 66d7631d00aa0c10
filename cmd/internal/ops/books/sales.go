package books

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"text/tabwriter"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
)

// Days are the first and the last day of a report. The city chooses one that is empty.
type Days struct{ From, To string }

// Query has the filters that ask for the days.
func (d Days) Query() url.Values {
	query := url.Values{}
	if d.From != "" {
		query.Set("from", d.From)
	}
	if d.To != "" {
		query.Set("to", d.To)
	}
	return query
}

// Sales is a city's trade by day.
type Sales struct {
	api.Sales

	writer writer
}

// FetchSales reads a city's sales.
func FetchSales(operator *client.Caller, city string, days Days) (*Sales, error) {
	sales := new(Sales)
	path := client.CityPath(city, "sales?"+days.Query().Encode())
	if err := operator.Do(http.MethodGet, path, "", nil, &sales.Sales); err != nil {
		return nil, err
	}
	sales.writer = writerFor(operator, city)
	return sales, nil
}

// Print writes a row for each day, and one of totals. To fit a terminal, it leaves out a column that is 0 throughout.
func (s *Sales) Print(out io.Writer) error {
	rows := append(slices.Clone(s.Days), api.SalesDay{Day: "total", Sales: s.Totals.Sales})
	columns := slices.DeleteFunc(slices.Clone(view.SalesColumns), func(column view.SalesColumn) bool {
		return !slices.ContainsFunc(rows, func(row api.SalesDay) bool { return column.Amount(&row.Sales) != 0 })
	})
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "day\torders\t")
	for _, column := range columns {
		fmt.Fprintf(table, "%s\t", column.Name)
	}
	for i := range rows {
		fmt.Fprintf(table, "\n%s\t%d\t", rows[i].Day, rows[i].Orders)
		for _, column := range columns {
			fmt.Fprintf(table, "%s\t", s.writer.money(column.Amount(&rows[i].Sales), s.Currency))
		}
	}
	fmt.Fprintln(table)
	if s.CompleteFrom != 0 {
		fmt.Fprintf(table, "\nUp to %s the figures lack the orders that were archived before the city was upgraded.\n", s.CompleteFrom)
	}
	return table.Flush()
}
