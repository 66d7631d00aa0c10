package workload

import (
	"fmt"
	"net/http"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
)

// The names of the run's coupons.
const (
	percentCoupon  = "percent"
	amountCoupon   = "amount"
	personalCoupon = "personal" // each customer may use it once
)

const (
	// A scarce coupon has only a few uses in all. Customers move on to the next one
	// from time to time, so that the race for a last use meets more than one fault.
	scarceCoupons         = 16
	scarceUses            = 3
	visitsPerScarceCoupon = 100
)

func (w *Workload) couponCode(name string) string { return w.Tag + "-" + name }

func (w *Workload) scarceCoupon(number int64) string {
	return w.couponCode(fmt.Sprint("scarce-", number%scarceCoupons))
}

// kitchensCoupon holds only at one restaurant, which pays for it.
func (w *Workload) kitchensCoupon(restaurantID string) string { return restaurantID + "-coupon" }

func (w *Workload) couponPath(code string) string { return client.CityPath(w.City, "coupons/"+code) }

func (w *Workload) issueCoupons() error {
	w.setup.Coupons = map[string]history.Coupon{
		w.couponCode(percentCoupon):  {Percent: 15},
		w.couponCode(amountCoupon):   {Amount: 1001},
		w.couponCode(personalCoupon): {Amount: 2503, MaxUsesPerCustomer: 1},
	}
	for number := range int64(scarceCoupons) {
		w.setup.Coupons[w.scarceCoupon(number)] = history.Coupon{Percent: 7, MaxUses: scarceUses}
	}
	for _, id := range w.kitchens {
		w.setup.Coupons[w.kitchensCoupon(id)] = history.Coupon{Percent: 11, RestaurantID: id}
	}
	for code, coupon := range w.setup.Coupons {
		if err := w.operator().Do(http.MethodPut, w.couponPath(code), "", coupon, nil); err != nil {
			return err
		}
	}
	return nil
}

// pickCoupon returns a code that holds for a cart with something from the restaurant. Most customers have none.
func (w *Workload) pickCoupon(rng random, visit int64, restaurantID string) string {
	if !rng.chance(36) {
		return ""
	}
	codes := []string{
		w.scarceCoupon(visit / visitsPerScarceCoupon),
		w.kitchensCoupon(restaurantID),
		w.couponCode(percentCoupon),
		w.couponCode(amountCoupon),
	}
	return codes[rng.IntN(len(codes))]
}
