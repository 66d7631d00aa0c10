// Package reconcile compares a city's books with its payment provider's. It reads the
// provider itself, so that no fault of the cell's can hide a difference, and changes nothing.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/cmd/internal/client"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	pageSize = 500
	// clockSlack allows for a provider whose clock is behind the cell's.
	clockSlack = time.Hour
	// stuckAfter is how long a call may be open and still count as under way.
	stuckAfter = 10 * time.Minute
)

// Options says what to compare.
type Options struct {
	Config   configs.Node // of any of the city's nodes
	Since    time.Time    // orders quoted from then on; zero: all
	Now      time.Time    // by which the age of an open call is judged; zero: the present
	Progress func()       // is called for each payment that is read, on either side
}

type run struct {
	Options
	provider *gateway.Gateway
	nodes    []*client.Caller
	report   Report
}

// Run compares both sides while orders go on. What seems to differ is read again, and a
// payment that is moving meanwhile is reported as under way.
func Run(ctx context.Context, options Options) (*Report, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	config := options.Config
	provider, err := gateway.New(gateway.Options{Config: config.Payments, Currency: config.City.Currency})
	if err != nil {
		return nil, err
	}
	defer provider.Close()
	r := &run{Options: options, provider: provider, report: Report{City: config.City.ID, Currency: config.City.Currency}}
	for _, member := range config.Members {
		node := client.New(member.URL, config.Auth.Secret)
		defer node.Close()
		r.nodes = append(r.nodes, node.As(order.Operator, "reconcile"))
	}

	suspects, err := r.readProvider(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.clearThoseThatAgree(ctx, suspects); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(suspects)) {
		if err := r.lookAgain(ctx, id, suspects[id]); err != nil {
			return nil, err
		}
	}
	return &r.report, nil
}

func (r *run) firstID() order.ID { return order.FirstIDAt(logtime.Of(r.Since)) }

// readProvider leaves out other cities' payments, since they may share the account.
func (r *run) readProvider(ctx context.Context) (map[order.ID][]gateway.Record, error) {
	since := r.Since
	if !since.IsZero() {
		since = since.Add(-clockSlack)
	}
	byOrder := map[order.ID][]gateway.Record{}
	return byOrder, r.provider.Records(ctx, since, func(record gateway.Record) {
		r.Progress()
		if id, _ := order.ParseID(record.OrderID); id.Order.CityNumber() == r.Config.City.Number && id.Order >= r.firstID() {
			byOrder[id.Order] = append(byOrder[id.Order], record)
			r.report.Provider.add(record.Intent.Captured, record.Refunded)
		}
	})
}

// clearThoseThatAgree leaves in suspects every order that needs a second look.
func (r *run) clearThoseThatAgree(ctx context.Context, suspects map[order.ID][]gateway.Record) error {
	for cursor := new(r.firstID().String()); cursor != nil; {
		page, err := r.readCell(*cursor, pageSize)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		byOrder := map[order.ID][]api.PaymentRecord{}
		for _, ours := range page.Payments {
			r.Progress()
			id, _ := order.ParseID(ours.OrderID)
			byOrder[id.Order] = append(byOrder[id.Order], ours)
			if ours.IntentID != "" { // the provider knows nothing of a card that was never asked
				r.report.Tiffin.add(ours.Captured, ours.Refunded)
			}
		}
		for id, ours := range byOrder {
			if theirs := suspects[id]; isWaiting(ours) || len(compare(id, ours, theirs)) > 0 {
				suspects[id] = theirs
			} else {
				delete(suspects, id)
			}
		}
		cursor = page.NextCursor
	}
	return nil
}

// lookAgain reads the cell before and after the provider, to be sure that it stood still.
func (r *run) lookAgain(ctx context.Context, id order.ID, listed []gateway.Record) error {
	before, err := r.readOrder(id)
	if err != nil {
		return err
	}
	var theirs []gateway.Record
	for _, intentID := range intentIDs(before, listed) {
		record, exists, err := r.provider.Record(ctx, intentID)
		if err != nil {
			return err
		} else if exists {
			theirs = append(theirs, record)
		}
	}
	after, err := r.readOrder(id)
	stuck := stuckCalls(after, r.Now.Add(-stuckAfter))
	if len(stuck) == 0 && isWaiting(after) || !slices.Equal(before, after) {
		r.report.UnderWay = append(r.report.UnderWay, id.String())
	} else {
		r.report.Differences = append(append(r.report.Differences, stuck...), compare(id, after, theirs)...)
	}
	return err
}

func intentIDs(ours []api.PaymentRecord, theirs []gateway.Record) (ids []string) {
	for _, payment := range ours {
		if payment.IntentID != "" {
			ids = append(ids, payment.IntentID)
		}
	}
	for _, record := range theirs {
		ids = append(ids, record.Intent.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func isWaiting(ours []api.PaymentRecord) bool {
	return slices.ContainsFunc(ours, func(payment api.PaymentRecord) bool { return payment.Waiting })
}

func (r *run) readOrder(id order.ID) ([]api.PaymentRecord, error) {
	page, err := r.readCell(id.String(), 1)
	return slices.DeleteFunc(page.Payments, func(payment api.PaymentRecord) bool { return payment.OrderID != id.String() }), err
}

// readCell asks one node after another, since any of them serves a linearizable read.
func (r *run) readCell(cursor string, limit int) (page api.PaymentRecords, err error) {
	path := fmt.Sprintf("/cities/%s/payments?cursor=%s&limit=%d", r.Config.City.ID, cursor, limit)
	for range r.nodes {
		if err = r.nodes[0].Do(http.MethodGet, path, "", nil, &page); err == nil {
			return page, nil
		}
		r.nodes = append(r.nodes[1:], r.nodes[0])
	}
	return page, fmt.Errorf("no node of %s gave its payments: %w", r.Config.City.ID, err)
}
