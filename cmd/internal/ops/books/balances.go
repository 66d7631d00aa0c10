// Package books is what an operator does at a week's end: it lists what everybody is owed, and pays them in a run.
package books

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"text/tabwriter"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

// Balances is what every restaurant and courier of a city is owed.
type Balances struct {
	Currency string        `json:"currency"`
	Balances []api.Balance `json:"balances"`

	writer writer
}

// FetchBalances reads every page of a city's balances.
func FetchBalances(operator *client.Caller, city string) (*Balances, error) {
	all := new(Balances)
	err := client.ReadPages(operator, city, "balances", func(page *api.Balances) *string {
		all.Currency = page.Currency
		all.Balances = append(all.Balances, page.Balances...)
		return page.NextCursor
	})
	if err != nil {
		return nil, err
	}
	all.writer = writerFor(operator, city)
	return all, nil
}

// FetchCSV reads one of a city's own routes as a CSV file. filters may be nil.
func FetchCSV(operator *client.Caller, city, route string, filters url.Values) (file []byte, err error) {
	query := url.Values{"format": {"csv"}}
	maps.Copy(query, filters)
	err = operator.Do(http.MethodGet, client.CityPath(city, route+"?"+query.Encode()), "", nil, &file)
	return file, err
}

// Print lists the balances that are not 0, and adds them up.
func (b *Balances) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "id\tkind\tname\tbalance")
	var toPay, toCollect int64
	var settled int
	for _, balance := range b.Balances {
		if balance.Amount == 0 {
			settled++
			continue
		}
		toPay += max(balance.Amount, 0)
		toCollect += max(-balance.Amount, 0)
		onOneLine := strings.Join(strings.Fields(balance.Name), " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", balance.ID, balance.Kind, onOneLine, b.writer.money(balance.Amount, b.Currency))
	}
	fmt.Fprintf(table, "\nThe platform owes %s, and is owed %s. Balances of 0, not shown: %d.\n",
		b.writer.money(toPay, b.Currency), b.writer.money(toCollect, b.Currency), settled)
	return table.Flush()
}
