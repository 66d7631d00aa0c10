package workload

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// GatherPrices reads each version of the publisher's menu that was acknowledged. One that is not found has the price 0.
func (w *Workload) GatherPrices(final *Final) (err error) {
	var versions []int
	w.History.With(func(log *history.Log) {
		for i := range log.Calls {
			call := &log.Calls[i]
			if call.Kind == history.Publish && call.Outcome == history.Done {
				versions = append(versions, call.Version)
			}
		}
	})
	final.Prices, err = readAll(versions, func(version int) (int64, error) {
		menu, err := w.Router.Anyone().Menu(w.publisherID(), version)
		if client.CodeOf(err) == refusal.NotFound {
			return 0, nil
		}
		if err != nil {
			return 0, err
		}
		return menu.Items[0].Price, nil
	})
	return err
}

// GatherStatements reads the statement of each of the run's restaurants and couriers.
func (w *Workload) GatherStatements(final *Final, began time.Time) (err error) {
	first, last := daysAround(began)
	final.Statements, err = readAll(slices.Concat(w.kitchens, w.couriers), func(id string) (Statement, error) {
		statement, err := w.readStatement(id, first, last)
		if client.CodeOf(err) == refusal.TooLarge {
			// A day that has not come has no lines, and still shows the balance.
			statement, err = w.readStatement(id, last, last)
			return Statement{Balance: statement.ClosingBalance}, err
		}
		return Statement{Totals: &statement.Totals, Lines: statement.Lines, Balance: statement.ClosingBalance}, err
	})
	return err
}

func (w *Workload) readStatement(id, first, last string) (api.Statement, error) {
	path := fmt.Sprintf("%s/statement?from=%s&to=%s", w.payeePath(id), first, last)
	var statement api.Statement
	err := w.operator().Do(http.MethodGet, path, "", nil, &statement)
	return statement, err
}

// GatherBalances reads the balance of each of the city's books.
func (w *Workload) GatherBalances(final *Final) error {
	var books api.Books
	err := get(w.operator(), client.CityPath(w.City, "ledger"), &books)
	final.Balances = books.Balances
	return err
}

// GatherCouponUses reads how often the city says that each of the run's coupons is in use.
func (w *Workload) GatherCouponUses(final *Final) (err error) {
	final.CouponUses, err = readAll(slices.Collect(maps.Keys(w.setup.Coupons)), func(code string) (int64, error) {
		var coupon api.Coupon
		err := w.operator().Do(http.MethodGet, w.couponPath(code), "", nil, &coupon)
		return coupon.Uses, err
	})
	return err
}

// ConfirmRules fails if the city's rules are no longer those that the run began with.
// Nothing would then say which rules an order was placed under.
func (w *Workload) ConfirmRules() error {
	var rules history.Rules
	if err := get(w.operator(), client.CityPath(w.City, "rules"), &rules); err != nil {
		return err
	}
	if rules != w.setup.Rules {
		return fmt.Errorf("they changed during the run, from %+v to %+v", w.setup.Rules, rules)
	}
	return nil
}
