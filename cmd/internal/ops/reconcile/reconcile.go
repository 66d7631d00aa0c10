// Package reconcile compares a city's books with its payment provider's. It reads the
// provider itself, so that no fault of the cell's can hide a difference.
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
	"tiffin/cmd/internal/ops/client"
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
	Since    time.Time    // only orders quoted from then on are compared; zero means all
	Now      time.Time    // the time by which the age of an open call is judged; zero means the present
	Progress func()       // is called for each payment that is read, on either side

	// These are for Adopt.
	StartTimeout     time.Duration // how long to wait for nodes that have only just been started; zero means the usual
	OthersAreStopped bool          // the operator's word for the members that do not answer
}

type run struct {
	Options
	provider *gateway.Gateway
	clients  []*client.Client
	report   Report

	recovery              api.Recovery
	lastArchived, highest order.ID
	lostDebtPayments      []api.LostDebtPayment

	booked       map[string]api.LostPayment // by intent
	toBook       []gateway.Record           // lost payments that are not booked, or have changed since
	touchedSince time.Time                  // set if the run has chosen Since itself
}

// Run compares both sides while orders go on, and changes nothing. What seems to differ is read
// again, and a payment that is moving meanwhile is reported as under way.
func Run(ctx context.Context, options Options) (*Report, error) {
	r, err := newRun(options)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.compareAll(ctx); err != nil {
		return nil, err
	}
	return &r.report, nil
}

func newRun(options Options) (r *run, err error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	r = &run{Options: options}
	for _, member := range r.Config.Members {
		node, err := client.ToNode(r.Config, member)
		if err != nil {
			return nil, err
		}
		r.clients = append(r.clients, node)
	}
	r.provider, err = gateway.New(gateway.Options{Config: r.Config.Payments, Currency: r.Config.City.Currency})
	return r, err
}

func (r *run) close() {
	r.provider.Close()
	for _, node := range r.clients {
		node.Close()
	}
}

func (r *run) compareAll(ctx context.Context) error {
	if err := r.ask(http.MethodGet, r.recoveryPath(), nil, &r.recovery); err != nil {
		return err
	}
	lost, _ := order.ParseID(r.recovery.LostFrom)
	if r.recovery.PaymentsPaused && r.touchedSince.IsZero() && r.firstID() > lost.Order {
		return errors.New("--since would pass over orders that were lost; leave it out")
	}
	city := &r.Config.City
	r.report = Report{City: city.ID, Currency: city.Currency, PaymentsPaused: r.recovery.PaymentsPaused, locale: city.Locale}
	r.lostDebtPayments = nil
	r.toBook = nil
	suspects, err := r.readProvider(ctx)
	if err != nil {
		return err
	}
	if err := r.readBooked(suspects); err != nil {
		return err
	}
	if err := r.clearThoseThatAgree(ctx, suspects); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(suspects)) {
		if err := r.lookAgain(ctx, id, suspects[id]); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) firstID() order.ID { return order.FirstIDAt(logtime.Of(r.Since)) }

// readProvider returns the provider's payments by order. It leaves out those of other cities, which may share the account.
func (r *run) readProvider(ctx context.Context) (map[order.ID][]gateway.Record, error) {
	since := r.Since
	if !since.IsZero() {
		since = since.Add(-clockSlack)
	}
	byOrder := map[order.ID][]gateway.Record{}
	listed := map[string]gateway.Record{}
	err := r.provider.Records(ctx, since, func(record gateway.Record) {
		r.Progress()
		if !r.touchedSince.IsZero() {
			listed[record.Intent.ID] = record
		}
		id, _ := order.ParseID(record.OrderID)
		if id.Order.CityNumber() == r.Config.City.Number && id.Order >= r.firstID() {
			byOrder[id.Order] = append(byOrder[id.Order], record)
			r.highest = max(r.highest, id.Order)
			r.report.Provider.add(record.Intent.Captured, record.Refunded)
		}
	})
	if err != nil {
		return nil, err
	}
	return byOrder, r.addOlderOrders(ctx, byOrder, listed)
}

// clearThoseThatAgree compares the cell's payments with the provider's, and leaves in suspects only the orders that need a second look.
func (r *run) clearThoseThatAgree(ctx context.Context, suspects map[order.ID][]gateway.Record) error {
	for cursor := new(r.firstID().String()); cursor != nil; {
		page, err := r.readCell(*cursor, pageSize)
		if err := errors.Join(err, ctx.Err()); err != nil {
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

// lookAgain compares one order a second time. It reads the cell both before and after the provider,
// to be sure that the order did not change in between.
func (r *run) lookAgain(ctx context.Context, id order.ID, listed []gateway.Record) error {
	before, err := r.readOrder(id)
	if err != nil {
		return err
	}
	// An order is archived only once it holds nothing.
	stillHolds := slices.ContainsFunc(listed, func(record gateway.Record) bool { return heldBy(record.Intent) > 0 })
	wasLost := slices.ContainsFunc(listed, r.isBooked)
	if len(before) == 0 && id <= r.lastArchived && !stillHolds && !wasLost {
		r.report.Archived += len(listed)
		return nil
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
	r.noteLostDebtPayments(after, theirs)
	var stuck []Difference
	if !r.recovery.PaymentsPaused {
		stuck = stuckCalls(after, r.Now.Add(-stuckAfter))
	}
	switch {
	case len(stuck) == 0 && isWaiting(after) || !slices.Equal(before, after):
		r.report.UnderWay = append(r.report.UnderWay, id.String())
	case len(after) == 0 && (wasLost || r.mayBeLost(id)):
		for _, record := range theirs {
			r.noteLost(id, record)
		}
	default:
		r.report.Differences = append(r.report.Differences, stuck...)
		r.report.Differences = append(r.report.Differences, compare(id, after, theirs)...)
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

func (r *run) readCell(cursor string, limit int) (page api.PaymentRecords, err error) {
	err = r.ask(http.MethodGet, fmt.Sprintf("/cities/%s/payments?cursor=%s&limit=%d", r.Config.City.ID, cursor, limit), nil, &page)
	archived, _ := order.ParseID(page.LastArchived)
	r.lastArchived = archived.Order
	return page, err
}

// ask tries one node after another, since any of them serves a linearizable read and passes a write on.
func (r *run) ask(method, path string, body, reply any) (err error) {
	for range r.clients {
		failure := r.clients[0].As(order.Operator, "reconcile").Do(method, path, "", body, reply)
		if failure == nil {
			return nil
		}
		// Keep the first refusal from a node, which says more than another node's failure to answer.
		if client.CodeOf(err) == "" {
			err = failure
		}
		r.clients = append(r.clients[1:], r.clients[0])
	}
	return fmt.Errorf("no node of %s could answer: %w", r.Config.City.ID, err)
}
