package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"tiffin/cmd/internal/ops/client"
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

	address := &api.Address{Point: api.At(home.Lat, home.Lng), Text: fmt.Sprintf("%d Demo Road", number)}
	cart := api.Cart{Address: address}
	var err error
	cart.Items, err = retryForReply(ctx, func() ([]api.CartItem, error) {
		return s.fillCart(customer, home.Lat, home.Lng, shops)
	})
	if err != nil || len(cart.Items) == 0 {
		return err
	}
	if rand.IntN(3) == 0 {
		cart.Tip = s.town.rules.CourierPay / 2
	}
	quote, err := retryForReply(ctx, func() (api.Quote, error) { return customer.Quote(cart) })
	if err != nil {
		return err
	}
	checkout := api.Checkout{QuoteID: quote.QuoteID, PaymentMethodID: goodCard}
	if s.declinedCard.isDue() {
		checkout.PaymentMethodID = declinedCard
	}
	// This comes first, since a kitchen may receive the order before its customer has the reply.
	from := simulatedHidden
	if visit%shownEvery == 0 {
		from = simulatedShown
	}
	s.watched.Store(quote.QuoteID, from)
	placed, err := retryForReply(ctx, func() (api.Order, error) {
		return customer.Place("order-"+quote.QuoteID, checkout)
	})
	if err != nil {
		s.watched.Delete(quote.QuoteID)
		return err
	}
	s.actors.Go(func() { s.follow(ctx, customer, &narrator{town: s.town, order: placed}, 0) })
	return nil
}

// fillCart picks a few things from some of the town's own shops. Those that a person
// has added have no simulated kitchen, and are left to them.
func (s *simulation) fillCart(customer *client.Caller, lat, lng float64, shops int) ([]api.CartItem, error) {
	page, err := customer.Browse(lat, lng, "")
	if err != nil {
		return nil, err
	}
	var items []api.CartItem
	for _, i := range rand.Perm(len(page.Restaurants)) {
		listing := page.Restaurants[i]
		takesOrders := listing.Open && !listing.Busy && listing.MenuVersion != 0
		if shops == 0 || !takesOrders || s.town.shop(listing.ID) == nil || s.visitorIsBusy(listing.ID) {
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
		menu.Items = slices.DeleteFunc(menu.Items, func(item catalog.Item) bool {
			return slices.Contains(card.UnavailableItems, item.ID)
		})
		items = append(items, choose(menu)...)
		shops--
	}
	return items, nil
}

// visitorIsBusy tells whether a person is playing a kitchen, and already has enough orders to try things on.
func (s *simulation) visitorIsBusy(shopID string) bool {
	const enough = 2
	if !s.visitors.has(shopID) {
		return false
	}
	var live api.RestaurantOrders
	err := s.router.As(order.Restaurant, shopID).Do(http.MethodGet, "/restaurants/"+shopID+"/orders", "", nil, &live)
	return err != nil || len(live.Orders) >= enough
}

// choose picks one or two items from a menu, with options that it allows.
func choose(menu api.Menu) []api.CartItem {
	const heavyGrams = 5000
	var chosen []api.CartItem
	for _, i := range sample(len(menu.Items), 1+rand.IntN(2)) {
		item := menu.Items[i]
		line := api.CartItem{
			RestaurantID: menu.RestaurantID,
			MenuVersion:  menu.MenuVersion,
			ItemID:       item.ID,
			Quantity:     1,
			Options:      chooseOptions(item),
		}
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
		count := int(group.Min + rand.Int64N(group.Max-group.Min+1))
		for _, i := range sample(len(group.Choices), count) {
			options[group.ID] = append(options[group.ID], group.Choices[i].ID)
		}
	}
	return options
}

// sample returns up to count different numbers below n.
func sample(n, count int) []int { return rand.Perm(n)[:min(n, count)] }
