package workload

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// This file plays support after a restore, once the apps have stopped.

// Halt makes everybody stop, and does not wait for their calls as Close does.
func (w *Workload) Halt() { w.stopListening() }

// ReadRestored reads the run's orders as a restore has left them.
func (w *Workload) ReadRestored() ([]FinalOrder, error) {
	orders, err := w.listOrders()
	if err != nil {
		return nil, err
	}
	return orders, readInParallel(len(orders), func(i int) error { return w.readWhole(&orders[i]) })
}

// ReadAgain reads orders from before a restore, by id. One that the city does not have is nil.
func (w *Workload) ReadAgain(orders []FinalOrder) (map[string]*api.Order, error) {
	var ids []string
	for i := range orders {
		ids = append(ids, orders[i].OrderID)
	}
	return readAll(ids, func(id string) (*api.Order, error) {
		found, err := w.operator().Order(id)
		if client.CodeOf(err) == refusal.NotFound {
			return nil, nil
		}
		return &found, err
	})
}

// EndRestored has support end every live child, and waits until the money has stopped moving or ctx ends.
func (w *Workload) EndRestored(ctx context.Context) ([]FinalOrder, error) {
	orders, err := w.listOrders()
	if err != nil {
		return nil, err
	}
	return orders, readInParallel(len(orders), func(i int) error {
		o := &orders[i]
		for _, child := range o.Children {
			if err := w.endChild(child, i%2 == 0); err != nil {
				return err
			}
		}
		return errors.Join(w.awaitSettled(ctx, o), w.readWhole(o))
	})
}

// endChild cancels a child that no kitchen has seen, and says of any other that its food came.
// Support does not always know who brought it, but must name whoever took cash.
func (w *Workload) endChild(child api.Child, knowsCourier bool) error {
	if hasChildEnded(child) {
		return nil
	}
	body := api.ForceBody{State: order.Delivered.String(), Reason: "restored"}
	switch {
	case child.State == order.Created.String():
		body.State = order.Cancelled.String()
	case knowsCourier || child.Cash != nil:
		body.CourierID = w.couriers[0]
	}
	support := w.Router.As(order.Support, w.Tag)
	return retryRead(func() error {
		refused := support.Do(http.MethodPost, "/orders/"+child.ChildID+"/force", "", body, nil)
		if refused == nil {
			return nil
		}
		// It may have ended by itself meanwhile, as when its money had gone back in the history that was lost.
		found, err := support.Order(child.OrderID)
		if err == nil && hasChildEnded(found.Children[child.Seq-1]) {
			return nil
		}
		return fmt.Errorf("force %s from %s to %s: %w", child.ChildID, child.State, body.State, refused)
	})
}

func hasChildEnded(child api.Child) bool {
	return slices.Contains([]string{"DELIVERED", "REJECTED", "CANCELLED", "FAILED_DELIVERY"}, child.State)
}
