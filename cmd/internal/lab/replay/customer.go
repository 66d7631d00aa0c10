package replay

import (
	"context"
	"fmt"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// meal is one of the day's orders, once it has been placed.
type meal struct {
	*mdrp.Order
	kitchen               *kitchen
	orderID, childID      string
	total                 int64   // the price that the customer was given
	promised              api.ETA // and the estimate
	delivered             bool
	pickupAt, deliveredAt float64
}

// placeOrders places the orders that are due, and returns them once they are paid for.
func (s *simulation) placeOrders(ctx context.Context) ([]*meal, error) {
	before := len(s.meals)
	for _, o := range s.day.Orders[before:] {
		if o.PlacedAt > s.now || ctx.Err() != nil {
			break
		}
		if err := s.place(o); err != nil {
			return nil, fmt.Errorf("place order %s: %w", o.Name, err)
		}
	}
	if len(s.meals) == before || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s.meals[before:], s.step()
}

func (s *simulation) place(o *mdrp.Order) error {
	if err := s.catchUp(); err != nil {
		return err
	}
	serial := len(s.meals)
	k := s.kitchens[o.Restaurant]
	door := locate(s.day, &o.Place)
	cart := basket(serial)
	cart.RestaurantID = k.id
	cart.MenuVersion = k.menuVersion
	cart.Address = &api.Address{Point: api.At(door.Lat, door.Lng)}
	customer := s.client.As(order.Customer, fmt.Sprintf("customer-%d", serial+1))
	placed, err := customer.Place("only-order", api.Checkout{Cart: cart, PaymentMethodID: "pm_card_visa"})
	if err != nil {
		return err
	}
	if len(placed.Children) != 1 {
		return fmt.Errorf("the cell split it into %d children", len(placed.Children))
	}
	m := &meal{
		Order:    o,
		kitchen:  k,
		orderID:  placed.OrderID,
		childID:  placed.Children[0].ChildID,
		total:    placed.Total,
		promised: placed.Children[0].ETA,
	}
	s.meals = append(s.meals, m)
	s.byChild[m.childID] = m
	s.unserved++
	return nil
}
