package replay

import (
	"fmt"
	"io"
	"text/tabwriter"

	"tiffin/cmd/internal/lab/replay/mdrp"
)

// Outcome is how one day went, or several together.
type Outcome struct {
	Name string `json:"name,omitempty"`
	mdrp.Figures
	// These two are about the range of minutes that the customer was given at placement.
	ETAInsidePercent float64 `json:"etaInsidePercent"`
	ETAWidthMinutes  float64 `json:"etaWidthMinutes"`
	OffersDeclined   int     `json:"offersDeclined"`
	JobsReleased     int     `json:"jobsReleased"`
	Accounts
}

// Report is how a replay went. Over several days, click to door is the mean of the days' means, as
// published results are, and all else is over all orders.
type Report struct {
	Outcome
	Conduct
	Days        []Outcome `json:"days"`
	Page        string    `json:"report,omitempty"`
	WallSeconds float64   `json:"wallSeconds"`
}

func newReport(dayRuns []*dayRun, options Options) *Report {
	r := &Report{Conduct: options.Conduct}
	var daysServed int
	for _, f := range dayRuns {
		day := f.result.Outcome
		r.Days = append(r.Days, day)
		daysServed += min(day.Delivered, 1)
		r.Orders += day.Orders
		r.Delivered += day.Delivered
		r.Over90Minutes += day.Over90Minutes
		r.OffersDeclined += day.OffersDeclined
		r.JobsReleased += day.JobsReleased
		r.Currency = day.Currency
		r.DeliveredCost += day.DeliveredCost
		r.Captured += day.Captured
		r.Refunded += day.Refunded
		r.OpenHolds += day.OpenHolds
		r.ClickToDoorMinutes += day.ClickToDoorMinutes
	}
	pooled := func(of func(*Outcome) float64) float64 {
		var sum float64
		for i := range r.Days {
			sum += of(&r.Days[i]) * float64(r.Days[i].Delivered)
		}
		return mdrp.Mean(sum, r.Delivered)
	}
	r.ClickToDoorMinutes = mdrp.Mean(r.ClickToDoorMinutes, daysServed)
	r.UndeliveredPercent = mdrp.Mean(float64(100*(r.Orders-r.Delivered)), r.Orders)
	r.ReadyToPickupMinutes = pooled(func(day *Outcome) float64 { return day.ReadyToPickupMinutes })
	r.MetersPerOrder = pooled(func(day *Outcome) float64 { return day.MetersPerOrder })
	r.ETAInsidePercent = pooled(func(day *Outcome) float64 { return day.ETAInsidePercent })
	r.ETAWidthMinutes = pooled(func(day *Outcome) float64 { return day.ETAWidthMinutes })
	return r
}

func (r *Report) printDays(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Day\tOrders\tUndelivered\tClick to door\tkm per order\tInside the range")
	for _, day := range r.Days {
		fmt.Fprintf(table, "%s\t%d\t%d\t%.2f min\t%.2f\t%.1f%%\n",
			day.Name, day.Orders, day.Orders-day.Delivered,
			day.ClickToDoorMinutes, day.MetersPerOrder/1000, day.ETAInsidePercent)
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	if len(r.Days) > 1 {
		if err := r.printDays(w); err != nil {
			return err
		}
	}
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
		line("First estimate", "%.1f%% arrived inside its range, which was %.1f min wide",
			r.ETAInsidePercent, r.ETAWidthMinutes)
	}
	line("Couriers", "%s", r.describeCouriers())
	line("Offers declined", "%d", r.OffersDeclined)
	line("Jobs given back", "%d", r.JobsReleased)
	line("Delivered orders cost", "%s", price(r.DeliveredCost))
	line("Sandbox captured", "%s", price(r.Captured))
	line("Sandbox refunded", "%s", price(r.Refunded))
	line("Holds left open", "%d", r.OpenHolds)
	if r.Page != "" {
		line("Report", "%s", r.Page)
	}
	line("Wall time", "%.1f s", r.WallSeconds)
	return table.Flush()
}
