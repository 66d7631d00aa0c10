package workload

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	readers = 16
	// readPatience lets a final read outlast an election.
	readPatience = 15 * time.Second
)

// Final is what the city holds of a run once it is over.
type Final struct {
	Customers int           `json:"customers"` // who came to order
	Orders    []FinalOrder  `json:"orders"`
	Prices    map[int]int64 `json:"prices"` // of the publisher's menus, by version
}

// FinalOrder is an order as support sees it.
type FinalOrder struct {
	api.Order
	Events []api.AuditEvent `json:"events"`
	Moving bool             `json:"moving"` // its payment still waits for the provider
}

// Payers is who pays for the order. An ordinary one has a single share, which is all of it.
func (o *FinalOrder) Payers() []api.Share {
	if o.GroupID != "" {
		return slices.DeleteFunc(slices.Clone(o.Members), func(share api.Share) bool { return share.Total == 0 })
	}
	whole := api.Share{Sums: o.Sums, Payment: o.Payment}
	for _, child := range o.Children {
		whole.Refunded += child.Refunded
	}
	return []api.Share{whole}
}

// GroupOrders counts them, and those that a declined card ended.
func (f *Final) GroupOrders() (all, declined int) {
	for i := range f.Orders {
		if o := &f.Orders[i]; o.GroupID != "" {
			all++
			if slices.ContainsFunc(o.Events, func(event api.AuditEvent) bool { return event.Event == order.EventPaymentDeclined.String() }) {
				declined++
			}
		}
	}
	return all, declined
}

// Gather lets the orders run their course, for as long as ctx lasts, and reads where they ended.
// The streams stay open.
func (w *Workload) Gather(ctx context.Context) (*Final, error) {
	defer context.AfterFunc(ctx, w.stopWorking)()
	w.customers.Wait()
	final, err := w.listOrders()
	if err != nil {
		return nil, err
	}
	// Customers who never learnt that they had ordered did not wait.
	err = eachOrder(final, func(o *FinalOrder) (err error) {
		for err = w.readOrder(o); err == nil && (!HasEnded(o.Order) || o.Moving) && pause(ctx, retryPause); {
			err = w.readOrder(o)
		}
		return err
	})
	if w.stopWorking(); err != nil {
		return nil, err
	}
	w.workers.Wait()
	support := w.as(order.Support, w.Tag)
	err = eachOrder(final, func(o *FinalOrder) error {
		if err := w.readOrder(o); err != nil {
			return err
		}
		return persist(func() error {
			trail, err := support.History(o.OrderID)
			o.Events = trail.Events
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return final, w.readPrices(final)
}

func (w *Workload) listOrders() (*Final, error) {
	pages := make([]api.Orders, w.visits.Load())
	err := each(len(pages), func(i int) error {
		customer := w.Router.As(order.Customer, w.customerID(int64(i+1)))
		return persist(func() error { return customer.Do(http.MethodGet, "/orders?city="+w.City, "", nil, &pages[i]) })
	})
	final := &Final{Customers: len(pages), Prices: map[int]int64{}}
	for _, page := range pages {
		for _, o := range page.Orders {
			final.Orders = append(final.Orders, FinalOrder{Order: o})
		}
	}
	return final, err
}

func (w *Workload) readOrder(o *FinalOrder) error {
	operator := w.as(order.Operator, w.Tag)
	return persist(func() error {
		var page api.PaymentRecords
		found, call := operator.read(o.OrderID, "")
		if call.Outcome != history.Done {
			return fmt.Errorf("read order %s: %s", o.OrderID, call.Code)
		}
		err := operator.Do(http.MethodGet, "/cities/"+w.City+"/payments?limit=1&cursor="+o.OrderID, "", nil, &page)
		o.Order, o.Moving = found, slices.ContainsFunc(page.Payments, func(p api.PaymentRecord) bool { return p.OrderID == o.OrderID && p.Waiting })
		return err
	})
}

func (w *Workload) readPrices(final *Final) error {
	var versions []int
	w.History.With(func(log *history.Log) {
		for i := range log.Calls {
			if call := &log.Calls[i]; call.Kind == history.Publish && call.Outcome == history.Done {
				versions = append(versions, call.Version)
			}
		}
	})
	var mu sync.Mutex
	return each(len(versions), func(i int) error {
		return persist(func() error {
			menu, err := w.Router.Anyone().Menu(w.publisherID(), versions[i])
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				final.Prices[versions[i]] = menu.Items[0].Price
			} else if client.CodeOf(err) == refusal.NotFound {
				return nil
			}
			return err
		})
	})
}

func eachOrder(final *Final, read func(*FinalOrder) error) error {
	return each(len(final.Orders), func(i int) error { return read(&final.Orders[i]) })
}

// each stops at the first error.
func each(count int, do func(i int) error) error {
	group, sound := errgroup.WithContext(context.Background())
	group.SetLimit(readers)
	for i := 0; i < count && sound.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func persist(read func() error) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), readPatience)
	defer cancel()
	for err = read(); err != nil && pause(ctx, retryPause); {
		err = read()
	}
	return err
}
