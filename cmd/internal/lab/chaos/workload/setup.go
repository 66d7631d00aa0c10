package workload

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

const (
	// DishName is on every menu, and so in every order.
	DishName = "Chaos dish"

	kitchenCount    = 8
	publishInterval = 20 * time.Millisecond
	// shortWindow is the longest deadline that a run waits out.
	shortWindow = 15

	metersPerDegree = 111_195 // of latitude
	// fineTaxRate is 8.875%, in parts per million. Basis points cannot express it.
	fineTaxRate = 88_750
)

var (
	dishes   = []string{"hot", "frozen", "plain"}
	taxRates = []int64{500, 1250, 0, 1900} // in basis points
)

func (w *Workload) partyID(name string) string { return w.City + "." + w.Tag + "-" + name }

// setUp adds the run's restaurants, couriers and coupons to the city, and records them for the account.
func (w *Workload) setUp() error {
	if err := w.learnVersion(); err != nil {
		return err
	}
	if w.OwnsCity {
		w.setup.DoorWaitSeconds = doorWaitSeconds
		w.setup.CashLimit = cashLimit
		w.setup.MaxUnpaidOrders = maxUnpaidOrders
		if err := w.changeRules(map[string]bool{"pricesIncludeTax": w.Seed%2 == 0}); err != nil {
			return err
		}
	}
	rules, err := w.readRules()
	if err != nil {
		return err
	}
	w.setup.Rules = rules
	longestWindow := max(rules.PaymentWindowSeconds, rules.AcceptWindowSeconds, rules.OfferSeconds,
		rules.PickupTimeoutSeconds, rules.DeliveryTimeoutSeconds)
	w.mayGiveUp = longestWindow <= shortWindow

	for _, open := range []func() error{w.openKitchens, w.hireCouriers, w.issueCoupons} {
		if err := open(); err != nil {
			return err
		}
	}
	w.History.With(func(log *history.Log) { log.Setup = w.setup })
	return w.operator().PutRestaurant(w.publisherID(), w.restaurantBody(1))
}

func (w *Workload) operator() *client.Caller { return w.Router.As(order.Operator, w.Tag) }

func (w *Workload) readRules() (history.Rules, error) {
	var rules history.Rules
	err := w.operator().Do(http.MethodGet, client.CityPath(w.City, "rules"), "", nil, &rules)
	return rules, err
}

// restaurantBody describes a restaurant some metres north of the customers' door. It delivers hardly any further, which
// keeps everybody else's customers away.
func (w *Workload) restaurantBody(meters int64) api.RestaurantBody {
	// It is a little nearer, so that no error in a last digit can round the distance up to the next metre.
	north := (float64(meters) - 0.25) / metersPerDegree
	return api.RestaurantBody{
		Name:         "Chaos kitchen",
		Point:        api.At(w.Point.Lat+north, w.Point.Lng),
		RadiusMeters: new(meters + 1),
		PrepSeconds:  new(int64(1)),
	}
}

func (w *Workload) openKitchens() error {
	w.setup.Menus = map[string]map[string]history.Dish{}
	w.setup.Meters = map[string]int64{}
	for kitchen := range kitchenCount {
		id := w.partyID(fmt.Sprint("kitchen-", kitchen))
		w.kitchens = append(w.kitchens, id)
		w.setup.Menus[id] = map[string]history.Dish{}
		w.setup.Meters[id] = int64(1 + kitchen)
		var menu []catalog.Item
		for i, name := range dishes {
			// Prices are well above any currency's minimum. They are uneven, so that every share of them has to be
			// rounded.
			dish := history.Dish{
				Price:          int64(30_000 + 2003*i + 117*kitchen),
				TaxBasisPoints: taxRates[(kitchen+i)%len(taxRates)],
			}
			if (kitchen+i)%5 == 0 && w.isAtVersion2() {
				dish.TaxBasisPoints = 0
				dish.TaxPartsPerMillion = fineTaxRate
			}
			w.setup.Menus[id][name] = dish
			menu = append(menu, catalog.Item{
				ID: name, Name: DishName, Price: dish.Price, Tags: []string{name},
				TaxBasisPoints: dish.TaxBasisPoints, TaxPartsPerMillion: dish.TaxPartsPerMillion,
			})
		}
		if err := w.operator().PutRestaurant(id, w.restaurantBody(w.setup.Meters[id])); err != nil {
			return err
		}
		if _, err := w.operator().PutMenu(id, menu); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workload) hireCouriers() error {
	for i := range 10 + 2*w.Rate {
		id := fmt.Sprint(w.City, ".", cmp.Or(w.CouriersTag, w.Tag), "-courier-", i)
		w.couriers = append(w.couriers, id)
		if err := w.operator().PutCourier(id, "Chaos courier"); err != nil {
			return err
		}
	}
	w.setup.Couriers = w.couriers
	return nil
}

// Kitchen returns the id of one of the run's restaurants.
func (w *Workload) Kitchen() string { return w.kitchens[0] }

func (w *Workload) publisherID() string { return w.partyID("publisher") }

// publishMenus plays an app that sends no idempotency key and never retries. Each of its writes leaves a version
// that can be looked up, and their steady rate shows when the city took no writes.
func (w *Workload) publishMenus(ctx context.Context) {
	publisher := w.as(order.Restaurant, w.publisherID())
	for price := int64(1); pause(ctx, publishInterval); price++ {
		menu := []catalog.Item{{ID: "beat", Name: "Beat", Price: price}}
		publisher.once(history.Call{Kind: history.Publish, Amount: price}, func(call *history.Call, _ string) (err error) {
			call.Version, err = publisher.PutMenu(w.publisherID(), menu)
			return err
		})
	}
}
