package workload

import (
	"fmt"
	"net/url"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

// Reports is what an operator reads to close the books.
type Reports struct {
	Owed  map[string]int64    `json:"owed"` // to each restaurant and courier
	Sales api.SalesTotals     `json:"sales"`
	Runs  []api.PayoutRunPage `json:"runs"` // each with all its payouts
}

// GatherReports reads the balances, sales and payout runs of the run's own city. Version 1 has none.
func (w *Workload) GatherReports(final *Final, began time.Time) error {
	if !w.OwnsCity || !w.isAtVersion2() {
		return nil
	}
	reports := &Reports{Owed: map[string]int64{}}
	err := readPages(w, "balances", func(page *api.Balances) *string {
		for _, balance := range page.Balances {
			reports.Owed[balance.ID] += balance.Amount
		}
		return page.NextCursor
	})
	if err != nil {
		return err
	}
	first, last := daysAround(began)
	var sales api.Sales
	if err := get(w.operator(), client.CityPath(w.City, fmt.Sprintf("sales?from=%s&to=%s", first, last)), &sales); err != nil {
		return err
	}
	reports.Sales = sales.Totals
	reports.Runs, err = w.readPayoutRuns()
	if err == nil {
		final.Reports = reports
	}
	return err
}

func (w *Workload) readPayoutRuns() (runs []api.PayoutRunPage, err error) {
	err = readPages(w, "payout-runs", func(page *api.PayoutRuns) *string {
		for _, run := range page.Runs {
			runs = append(runs, api.PayoutRunPage{PayoutRun: run})
		}
		return page.NextCursor
	})
	if err != nil {
		return nil, err
	}
	return runs, readInParallel(len(runs), func(i int) error {
		return readPages(w, "payout-runs/"+runs[i].RunID, func(page *api.PayoutRunPage) *string {
			runs[i].Payouts = append(runs[i].Payouts, page.Payouts...)
			return page.NextCursor
		})
	})
}

// readPages reads one of the city's lists to its end. use takes a page, and returns the next cursor.
func readPages[Page any](w *Workload, list string, use func(*Page) *string) error {
	path := client.CityPath(w.City, list)
	for query := ""; ; {
		var page Page
		if err := get(w.operator(), path+query, &page); err != nil {
			return err
		}
		next := use(&page)
		if next == nil {
			return nil
		}
		query = "?cursor=" + url.QueryEscape(*next)
	}
}

// daysAround returns days that take in the whole run, whatever the city's time zone.
func daysAround(began time.Time) (first, last string) {
	return began.AddDate(0, 0, -2).Format(time.DateOnly), time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
}
