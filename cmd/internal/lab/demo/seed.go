package demo

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const seedTimeout = 30 * time.Second

// seed adds the shops and couriers that a city lacks. What an earlier run added stays as
// it is, since a person may have changed it.
func seed(ctx context.Context, t *town, router *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, seedTimeout)
	defer cancel()
	operator := router.As(order.Operator, "demo")
	var seeding errgroup.Group
	add := func(id string, put func() error) {
		seeding.Go(func() error {
			if err := retry(ctx, put); err != nil {
				return fmt.Errorf("add %s to %s: %w", id, t.Name, err)
			}
			return nil
		})
	}
	for _, shop := range t.Shops {
		add(shop.ID, func() error { return seedShop(operator, shop) })
	}
	for number := 1; number <= t.Couriers; number++ {
		add(t.courierID(number), func() error { return seedCourier(operator, t.courierID(number), number) })
	}
	return seeding.Wait()
}

func seedShop(operator *client.Caller, s shop) error {
	card, err := restaurantCard(operator, s.ID)
	if client.CodeOf(err) == refusal.NotFound {
		err = operator.PutRestaurant(s.ID, s.RestaurantBody)
	}
	if err == nil && card.MenuVersion == 0 {
		_, err = operator.PutMenu(s.ID, s.Items)
	}
	return err
}

func seedCourier(operator *client.Caller, id string, number int) error {
	_, err := operator.Courier(id)
	if client.CodeOf(err) == refusal.NotFound {
		return operator.PutCourier(id, fmt.Sprintf("Courier %d", number))
	}
	return err
}

func restaurantCard(caller *client.Caller, id string) (card api.Restaurant, err error) {
	err = caller.Do(http.MethodGet, "/restaurants/"+id, "", nil, &card)
	return card, err
}
