package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

const (
	customersPerTown = 40
	goodCard         = "pm_card_visa"
	declinedCard     = "pm_card_chargeDeclined"
)

// runCustomer browses, fills a cart and orders it, and leaves the order being followed.
func (s *simulation) runCustomer(ctx context.Context, visit int) error {
	number := 1 + rand.IntN(customersPerTown)
	customer := s.router.As(order.Customer, fmt.Sprintf("%s-customer-%d", s.town.ID, number))
	home := s.town.somewhere()
	shops := 2 - visit%2 // every other cart is mixed, starting with the first

	cart := api.Cart{Address: &api.Address{Point: api.At(home.Lat, home.Lng), Text: fmt.Sprintf("%d Demo Road", number)}}
	var err error
	cart.Items, err = insistOn(ctx, func() ([]api.CartItem, error) { return s.shopAround(customer, home.Lat, home.Lng, shops) })
	if err != nil || len(cart.Items) == 0 {
		return err
	}
	if rand.IntN(3) == 0 {
		cart.Tip = s.town.rules.CourierPay / 2
	}
	quote, err := insistOn(ctx, func() (api.Quote, error) { return customer.Quote(cart) })
	if err != nil {
		return err
	}
	checkout := api.Checkout{QuoteID: quote.QuoteID, PaymentMethodID: goodCard}
	if s.declinedCard.happens() {
		checkout.PaymentMethodID = declinedCard
	}
	// A kitchen may hear of the order before its customer has the reply.
	if s.watched.Store(quote.QuoteID, untold); visit%toldEvery == 0 {
		s.watched.Store(quote.QuoteID, told)
	}
	placed, err := insistOn(ctx, func() (api.Order, error) { return customer.Place("order-"+quote.QuoteID, checkout) })
	if err != nil {
		s.watched.Delete(quote.QuoteID)
		return err
	}
	s.actors.Go(func() { s.follow(ctx, customer, &story{town: s.town, order: placed}, 0) })
	return nil
}

// shopAround picks a few things from some of the town's own shops. Those that a person
// has added have no simulated kitchen, and are left to them.
func (s *simulation) shopAround(customer *client.Caller, lat, lng float64, shops int) ([]api.CartItem, error) {
	page, err := customer.Browse(lat, lng, "")
	if err != nil {
		return nil, err
	}
	var items []api.CartItem
	for _, i := range rand.Perm(len(page.Restaurants)) {
		listing := page.Restaurants[i]
		if shops == 0 || !listing.Open || listing.Busy || listing.MenuVersion == 0 || s.town.shop(listing.ID) == nil || s.hasHandsFull(listing.ID) {
			continue
		}
		menu, err := customer.Menu(listing.ID, listing.MenuVersion)
		if err != nil {
			return nil, err
		}
		card, err := restaurantCard(customer, listing.ID)
		if err != nil {
			return nil, err
		}
		menu.Items = slices.DeleteFunc(menu.Items, func(item catalog.Item) bool { return slices.Contains(card.UnavailableItems, item.ID) })
		items, shops = append(items, choose(menu)...), shops-1
	}
	return items, nil
}

// hasHandsFull spares a person at a kitchen's tablet more orders than they can try things on.
func (s *simulation) hasHandsFull(shopID string) bool {
	const enough = 2
	var live api.RestaurantOrders
	return s.visitors.has(shopID) && (s.router.As(order.Restaurant, shopID).Do(http.MethodGet, "/restaurants/"+shopID+"/orders", "", nil, &live) != nil || len(live.Orders) >= enough)
}

// choose picks one or two items from a menu, with options that it allows.
func choose(menu api.Menu) []api.CartItem {
	const heavyGrams = 5000
	var chosen []api.CartItem
	for _, i := range sample(len(menu.Items), 1+rand.IntN(2)) {
		item := menu.Items[i]
		line := api.CartItem{RestaurantID: menu.RestaurantID, MenuVersion: menu.MenuVersion, ItemID: item.ID, Quantity: 1, Options: chooseOptions(item)}
		if item.Grams < heavyGrams {
			line.Quantity += rand.Int64N(2)
		}
		chosen = append(chosen, line)
	}
	return chosen
}

func chooseOptions(item catalog.Item) map[string][]string {
	options := map[string][]string{}
	for _, group := range item.Options {
		for _, i := range sample(len(group.Choices), int(group.Min+rand.Int64N(group.Max-group.Min+1))) {
			options[group.ID] = append(options[group.ID], group.Choices[i].ID)
		}
	}
	return options
}

// sample is up to count different numbers below n.
func sample(n, count int) []int { return rand.Perm(n)[:min(n, count)] }
