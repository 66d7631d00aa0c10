package replay

import (
	"fmt"
	"io"
	"text/tabwriter"

	"tiffin/cmd/internal/replay/mdrp"
)

// Report is how a day went.
type Report struct {
	mdrp.Figures
	ReadyTimes     ReadyTimes `json:"readyTimes"`
	OffersDeclined int        `json:"offersDeclined"`
	JobsReleased   int        `json:"jobsReleased"`
	Accounts
	WallSeconds float64 `json:"wallSeconds"`
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(label, format string, args ...any) {
		fmt.Fprintf(table, "%s\t%s\n", label, fmt.Sprintf(format, args...))
	}
	price := func(cents int64) string { return fmt.Sprintf("%d.%02d %s", cents/100, cents%100, r.Currency) }

	line("Orders", "%d, with ready times %s", r.Orders, r.ReadyTimes)
	line("Delivered", "%d (%.2f%% undelivered)", r.Delivered, r.UndeliveredPercent)
	if r.Delivered > 0 {
		line("Click to door", "%.2f min on average; %d over 90 min", r.ClickToDoorMinutes, r.Over90Minutes)
		line("Ready to pickup", "%.2f min on average", r.ReadyToPickupMinutes)
		line("Distance", "%.2f km per order", r.MetersPerOrder/1000)
	}
	line("Offers declined", "%d", r.OffersDeclined)
	line("Jobs given back", "%d", r.JobsReleased)
	line("Delivered orders cost", "%s", price(r.DeliveredCost))
	line("Sandbox captured", "%s", price(r.Captured))
	line("Sandbox refunded", "%s", price(r.Refunded))
	line("Holds left open", "%d", r.OpenHolds)
	line("Wall time", "%.1f s", r.WallSeconds)
	return table.Flush()
}
