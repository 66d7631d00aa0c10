package workload

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
)

// One customer in groupOdds hosts a group.
const groupOdds = 8

// cards is what a customer's card is picked from. A card that is listed more often is picked more often.
var cards = append(slices.Repeat([]string{"pm_card_visa", "pm_card_visa", "pm_card_visa", history.MulticaptureCard}, 6),
	history.DeclinedCard, history.DeclinedCard, history.UncapturableCard,
	"pm_sandbox_lost_reply", "pm_sandbox_server_error", "pm_sandbox_slow")

var tips = []int64{0, 500, 1237}

// choosePurchase decides all that a customer will ask for in their order of that number.
func (w *Workload) choosePurchase(rng random, visit int64, number int) history.Purchase {
	host := history.Member{CustomerID: w.customerID(visit), Card: w.card(rng)}
	favourite := w.kitchens[rng.IntN(len(w.kitchens))]
	host.Items = append(host.Items, w.item(rng, favourite, 100))
	for range rng.IntN(3) {
		host.Items = append(host.Items, w.item(rng, favourite, 50))
	}
	purchase := history.Purchase{
		Reference:    fmt.Sprint("purchase ", number),
		Members:      []history.Member{host},
		Coupon:       w.pickCoupon(rng, visit, favourite),
		Tip:          tips[rng.IntN(len(tips))],
		AllOrNothing: rng.chance(15),
		NeedsCode:    w.hasLaterRules.Load(),
	}
	switch {
	case rng.IntN(groupOdds) == 0:
		purchase.Members = append(purchase.Members, w.chooseGuests(rng, host.CustomerID, favourite)...)
	case rng.chance(15) && w.hasLaterRules.Load():
		purchase.Members[0].Card = history.Cash
	}
	return purchase
}

func (w *Workload) chooseGuests(rng random, hostID, favourite string) []history.Member {
	guestCards := []string{w.card(rng)}
	if rng.chance(50) {
		guestCards = append(guestCards, w.card(rng))
	}
	// All payers are authorised at once, so only a hold that never comes can reveal a kitchen that was told too soon.
	switch {
	case rng.chance(10):
		guestCards[0] = history.DeclinedCard
	case w.mayGiveUp && rng.chance(15):
		guestCards[0] = history.ChallengedCard
	}
	if rng.chance(25) {
		guestCards = append(guestCards, "") // the host pays for this one
	}
	var guests []history.Member
	for i, card := range guestCards {
		items := []history.Item{w.item(rng, favourite, 70)}
		guests = append(guests, history.Member{CustomerID: fmt.Sprint(hostID, "-guest-", i+1), Card: card, Items: items})
	}
	return guests
}

func (w *Workload) card(rng random) string {
	if w.mayGiveUp && rng.chance(2) {
		return history.ChallengedCard
	}
	return cards[rng.IntN(len(cards))]
}

// item picks a dish. It prefers one restaurant, so that a child often has several lines and several payers.
func (w *Workload) item(rng random, favourite string, percentFromThere int) history.Item {
	item := history.Item{RestaurantID: favourite, ItemID: dishes[rng.IntN(len(dishes))], Quantity: 1 + rng.Int64N(2)}
	if !rng.chance(percentFromThere) {
		item.RestaurantID = w.kitchens[rng.IntN(len(w.kitchens))]
	}
	return item
}

// cartOf is a purchase as the API takes it, without the items of any guests.
func (w *Workload) cartOf(purchase *history.Purchase) api.Cart {
	return api.Cart{
		Items:        cartItems(purchase.Members[0].Items),
		Address:      &api.Address{Point: api.At(w.Point.Lat, w.Point.Lng), Text: purchase.Reference},
		Coupon:       purchase.Coupon,
		Tip:          purchase.Tip,
		AllOrNothing: purchase.AllOrNothing,
	}
}

func cartItems(items []history.Item) []api.CartItem {
	var lines []api.CartItem
	for _, item := range items {
		lines = append(lines, api.CartItem{
			RestaurantID: item.RestaurantID,
			MenuVersion:  1,
			ItemID:       item.ItemID,
			Quantity:     item.Quantity,
		})
	}
	return lines
}
