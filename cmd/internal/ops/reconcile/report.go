package reconcile

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"tiffin/configs"
)

// Report is the outcome of a comparison. Amounts are in minor units.
type Report struct {
	City           string       `json:"city"`
	Currency       string       `json:"currency"`
	Tiffin         Totals       `json:"tiffin"`
	Provider       Totals       `json:"provider"`
	UnderWay       []string     `json:"underWay"` // orders that could not be compared, as their money is moving
	Differences    []Difference `json:"differences"`
	Archived       int          `json:"archived"` // the provider's payments that cannot be compared, as their orders are archived
	Lost           []Lost       `json:"lost"`     // neither booked nor given back
	PaymentsPaused bool         `json:"paymentsPaused"`

	LostKept int64 `json:"lostKept,omitzero"` // what the ledger has of lost orders' money

	Adopted  int  `json:"adopted,omitzero"`  // orders that were brought up to date
	Released int  `json:"released,omitzero"` // lost payments that were voided or refunded
	Resumed  bool `json:"resumed,omitzero"`

	locale string
}

// Totals is one side's books as they were first read. The two are read at different moments.
type Totals struct {
	Payments int   `json:"payments"`
	Captured int64 `json:"captured"`
	Refunded int64 `json:"refunded"`
}

func (t *Totals) add(captured, refunded int64) {
	t.Payments++
	t.Captured += captured
	t.Refunded += refunded
}

func (r *Report) money(minorUnits int64) string {
	return configs.MoneyStyle{Currency: r.Currency, Locale: r.locale}.Format(minorUnits)
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tpayments\tcaptured\trefunded\n", r.City)
	fmt.Fprintf(table, "Tiffin\t%d\t%s\t%s\n", r.Tiffin.Payments, r.money(r.Tiffin.Captured), r.money(r.Tiffin.Refunded))
	fmt.Fprintf(table, "Provider\t%d\t%s\t%s\n\n", r.Provider.Payments, r.money(r.Provider.Captured), r.money(r.Provider.Refunded))
	if len(r.UnderWay) > 0 {
		const examples = 3
		some := r.UnderWay[:min(len(r.UnderWay), examples)]
		fmt.Fprintf(table, "Under way, and so not compared: %d, such as %s\n\n", len(r.UnderWay), strings.Join(some, ", "))
	}
	r.printRecovery(table)
	if len(r.Differences) == 0 && r.Tiffin != r.Provider {
		fmt.Fprintln(table, "No differences in the orders that were compared. The totals also count those that are under way, archived or lost.")
		return table.Flush()
	} else if len(r.Differences) == 0 {
		fmt.Fprintln(table, "No differences.")
		return table.Flush()
	}
	fmt.Fprintln(table, "order\tintent\tdifference\tTiffin\tprovider")
	for _, d := range r.Differences {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", d.OrderID, d.IntentID, d.Kind, r.money(d.Tiffin), r.money(d.Provider))
	}
	return table.Flush()
}

func (r *Report) printRecovery(w io.Writer) {
	if r.Archived > 0 {
		fmt.Fprintf(w, "Archived, and so not compared: %d\n\n", r.Archived)
	}
	if r.Adopted+r.Released > 0 {
		fmt.Fprintf(w, "Orders brought up to date: %d. Lost orders whose money was released: %d.\n\n", r.Adopted, r.Released)
	}
	if r.LostKept != 0 {
		fmt.Fprintf(w, "Kept for lost orders, and booked as unattributed: %s\n\n", r.money(r.LostKept))
	}
	if len(r.Lost) > 0 {
		fmt.Fprintln(w, "lost order\tintent\theld\tcharged")
		for _, lost := range r.Lost {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", lost.OrderID, lost.IntentID, r.money(lost.Held), r.money(lost.Charged))
		}
		fmt.Fprintln(w)
	}
	if r.PaymentsPaused {
		fmt.Fprint(w, "Payments are paused until a run with --adopt has succeeded.\n\n")
	} else if r.Resumed {
		fmt.Fprint(w, "Payments have resumed. Support now has six hours to go through the orders with the flag restored.\n\n")
	}
}
