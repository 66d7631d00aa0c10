package workload

import (
	"fmt"
	"net/http"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// One customer in groupOdds hosts a group.
const groupOdds = 8

// quoteForGroup has guests add to their host's cart, and returns the quote with the number
// of its payers. The quote's id is empty if anybody gave up.
func (w *Workload) quoteForGroup(d dice, host app, cart api.Cart) (quoteID string, payers int) {
	var group api.Membership
	if !host.writeGroup(d, http.MethodPost, "/groups", api.GroupBody{Address: cart.Address, DeliverAt: cart.DeliverAt}, &group) {
		return "", 0
	}
	path := "/groups/" + group.GroupID
	if !host.writeGroup(d, http.MethodPut, path+"/items", api.GroupItemsBody{Items: cart.Items}, nil) {
		return "", 0
	}
	guestCards := []string{w.card(d)}
	if d.chance(50) {
		guestCards = append(guestCards, w.card(d))
	}
	// Payers are asked at once, so only a hold that never comes shows a kitchen that was told too soon.
	switch {
	case d.chance(10):
		guestCards[0] = declinedCard
	case w.mayWalkAway && d.chance(15):
		guestCards[0] = challengedCard
	}
	payers = 1 + len(guestCards)
	if d.chance(25) {
		guestCards = append(guestCards, "") // the host pays for this one
	}
	for i, card := range guestCards {
		guest := w.as(order.Customer, fmt.Sprint(host.actor.ID, "-guest-", i+1))
		items := api.GroupItemsBody{Items: []api.CartItem{w.item(d)}, PaymentMethodID: &card}
		if d.chance(70) {
			items.Items[0].RestaurantID = cart.Items[0].RestaurantID // so that a child may have several payers
		}
		if !guest.writeGroup(d, http.MethodPost, path+"/members", api.JoinBody{Invitation: group.Invitation}, nil) ||
			!guest.writeGroup(d, http.MethodPut, path+"/items", items, nil) {
			return "", 0
		}
	}
	var quote api.Quote
	host.writeGroup(d, http.MethodPost, path+"/quotes", api.GroupQuoteBody{Tip: cart.Tip, AllOrNothing: cart.AllOrNothing}, &quote)
	return quote.QuoteID, payers
}

func (a app) writeGroup(d dice, method, path string, body, reply any) (done bool) {
	return a.insist(d, history.Call{Kind: history.Group}, func(_ *history.Call, key string) error {
		return a.Do(method, path, key, body, reply)
	}).Outcome == history.Done
}
