package workload

import (
	"net/http"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// quoteForGroup has the guests add to their host's cart, and asks for a quote.
// It returns the last call that it made, which is not done if anybody was refused or gave up.
func (w *Workload) quoteForGroup(rng random, host app, purchase *history.Purchase, cart api.Cart) (api.Quote, history.Call) {
	var group api.Membership
	var quote api.Quote
	groupBody := api.GroupBody{Address: cart.Address, DeliverAt: cart.DeliverAt}
	call := host.writeGroup(rng, http.MethodPost, "/groups", groupBody, &group)
	if call.Outcome != history.Done {
		return quote, call
	}
	path := "/groups/" + group.GroupID
	call = host.writeGroup(rng, http.MethodPut, path+"/items", api.GroupItemsBody{Items: cart.Items}, nil)
	for _, guest := range purchase.Members[1:] {
		if call.Outcome == history.Done {
			call = w.joinGroup(rng, guest, path, group.Invitation)
		}
	}
	if call.Outcome != history.Done {
		return quote, call
	}
	body := api.GroupQuoteBody{Coupon: cart.Coupon, Tip: cart.Tip, AllOrNothing: cart.AllOrNothing}
	call = host.retry(rng, history.Call{Kind: history.Group, Purchase: purchase}, func(_ *history.Call, key string) error {
		return host.Do(http.MethodPost, path+"/quotes", key, body, &quote)
	})
	return quote, call
}

func (w *Workload) joinGroup(rng random, member history.Member, path, invitation string) history.Call {
	guest := w.as(order.Customer, member.CustomerID)
	call := guest.writeGroup(rng, http.MethodPost, path+"/members", api.JoinBody{Invitation: invitation}, nil)
	if call.Outcome != history.Done {
		return call
	}
	items := api.GroupItemsBody{Items: cartItems(member.Items), PaymentMethodID: &member.Card}
	return guest.writeGroup(rng, http.MethodPut, path+"/items", items, nil)
}

func (a app) writeGroup(rng random, method, path string, body, reply any) history.Call {
	return a.retry(rng, history.Call{Kind: history.Group}, func(_ *history.Call, key string) error {
		return a.Do(method, path, key, body, reply)
	})
}
