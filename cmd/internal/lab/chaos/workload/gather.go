package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// GatherOrders lets the orders run their course, for as long as ctx lasts, and reads where they ended.
// If it fails, final still has the orders that could be read whole. The streams stay open.
func (w *Workload) GatherOrders(ctx context.Context, final *Final) error {
	defer context.AfterFunc(ctx, w.stopWorking)()
	w.customers.Wait()
	final.Customers = int(w.visits.Load())
	orders, listErr := w.listOrders()
	// Customers who never learnt that they had ordered did not wait. An order that cannot be read now is tried
	// again below.
	_ = readInParallel(len(orders), func(i int) error { return w.awaitSettled(ctx, &orders[i]) })
	w.stopWorking()
	w.workers.Wait()

	whole := make([]bool, len(orders))
	readErr := readInParallel(len(orders), func(i int) error {
		err := w.readWhole(&orders[i])
		whole[i] = err == nil
		return err
	})
	for i := range orders {
		if whole[i] {
			final.Orders = append(final.Orders, orders[i])
		}
	}
	return errors.Join(listErr, readErr)
}

func (w *Workload) listOrders() ([]FinalOrder, error) {
	pages := make([]api.Orders, w.visits.Load())
	err := readInParallel(len(pages), func(i int) error {
		customer := w.Router.As(order.Customer, w.customerID(int64(i+1)))
		return get(customer, "/orders?city="+w.City, &pages[i])
	})
	var orders []FinalOrder
	for _, page := range pages {
		for _, o := range page.Orders {
			orders = append(orders, FinalOrder{Order: o})
		}
	}
	return orders, err
}

// awaitSettled waits until an order has ended and its money has stopped moving, or ctx ends.
func (w *Workload) awaitSettled(ctx context.Context, o *FinalOrder) error {
	for {
		if err := w.readOrder(o); err != nil {
			return err
		}
		if o.IsSettled() || !pause(ctx, retryPause) {
			return nil
		}
	}
}

func (w *Workload) readWhole(o *FinalOrder) error {
	if err := w.readOrder(o); err != nil {
		return err
	}
	support := w.Router.As(order.Support, w.Tag)
	var orderHistory api.History
	if err := get(support, "/orders/"+o.OrderID+"/history", &orderHistory); err != nil {
		return err
	}
	var ledger api.Entries
	if err := get(support, "/orders/"+o.OrderID+"/ledger", &ledger); err != nil {
		return err
	}
	o.Events = orderHistory.Events
	o.Ledger = ledger.Entries
	return nil
}

func (w *Workload) readOrder(o *FinalOrder) error {
	operator := w.as(order.Operator, w.Tag)
	return retryRead(func() error {
		found, call := operator.read(o.OrderID, "")
		if call.Outcome != history.Done {
			return fmt.Errorf("read order %s: %s", o.OrderID, cmp.Or(call.Code, "no reply"))
		}
		var page api.PaymentRecords
		err := operator.Do(http.MethodGet, "/cities/"+w.City+"/payments?limit=1&cursor="+o.OrderID, "", nil, &page)
		o.Order = found
		o.AwaitsProvider = slices.ContainsFunc(page.Payments, func(p api.PaymentRecord) bool {
			return p.OrderID == o.OrderID && p.Waiting
		})
		return err
	})
}
