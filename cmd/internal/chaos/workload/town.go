package workload

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

const (
	// DishName is on every menu, and so in every order.
	DishName = "Chaos dish"

	kitchenCount    = 8
	publishInterval = 20 * time.Millisecond
	// shortWindow is the longest deadline that a run waits out.
	shortWindow = 15
)

var dishes = []string{"hot", "frozen", "plain"}

func (w *Workload) partyID(name string) string { return w.City + "." + w.Tag + "-" + name }

func (w *Workload) openTown() error {
	operator := w.Router.As(order.Operator, w.Tag)
	var cityRules rules.Rules
	if err := operator.Do(http.MethodGet, "/cities/"+w.City+"/rules", "", nil, &cityRules); err != nil {
		return err
	}
	w.mayWalkAway = max(cityRules.PaymentWindowSeconds, cityRules.AcceptWindowSeconds, cityRules.OfferSeconds,
		cityRules.PickupTimeoutSeconds, cityRules.DeliveryTimeoutSeconds) <= shortWindow

	// A radius of one metre keeps everybody else's customers away.
	shop := api.RestaurantBody{Name: "Chaos kitchen", Point: api.At(w.Point.Lat, w.Point.Lng), RadiusMeters: new(int64(1)), PrepSeconds: new(int64(1))}
	var menu []catalog.Item
	for i, dish := range dishes {
		// Prices are well above any currency's minimum, and whole steps of any.
		menu = append(menu, catalog.Item{ID: dish, Name: DishName, Price: int64(20_000 + 2000*i), TaxBasisPoints: 500, Tags: []string{dish}})
	}
	for i := range kitchenCount {
		id := w.partyID(fmt.Sprint("kitchen-", i))
		w.kitchens = append(w.kitchens, id)
		if err := operator.PutRestaurant(id, shop); err != nil {
			return err
		}
		if _, err := operator.PutMenu(id, menu); err != nil {
			return err
		}
	}
	for i := range 10 + 2*w.Rate {
		id := w.partyID(fmt.Sprint("courier-", i))
		w.couriers = append(w.couriers, id)
		if err := operator.PutCourier(id, "Chaos courier"); err != nil {
			return err
		}
	}
	return operator.PutRestaurant(w.publisherID(), shop)
}

// Kitchen is one of the town's restaurants.
func (w *Workload) Kitchen() string { return w.kitchens[0] }

func (w *Workload) publisherID() string { return w.partyID("publisher") }

// publishMenus is an app that has no key and never retries. Each of its writes leaves a
// version that can be looked up, and their steady beat shows when the city took none.
func (w *Workload) publishMenus(ctx context.Context) {
	publisher := w.as(order.Restaurant, w.publisherID())
	for price := int64(1); pause(ctx, publishInterval); price++ {
		publisher.once(history.Call{Kind: history.Publish, Amount: price}, func(call *history.Call, _ string) (err error) {
			call.Version, err = publisher.PutMenu(w.publisherID(), []catalog.Item{{ID: "beat", Name: "Beat", Price: price}})
			return err
		})
	}
}
