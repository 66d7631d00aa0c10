package httpd

import (
	"cmp"
	"math"
	"slices"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() { handle(api.ExportCustomer, exportCustomer) }

func exportCustomer(c *call, _ api.None) (api.CustomerExport, error) {
	id, idErr := c.customerInPath()
	cursor, cursorErr := c.numberCursor()
	limit, limitErr := c.limit()
	if err := cmp.Or(idErr, cursorErr, limitErr); err != nil {
		return api.CustomerExport{}, err
	}
	if err := c.catchUp(); err != nil {
		return api.CustomerExport{}, err
	}
	customer := order.Actor{Role: order.Customer, ID: id}
	page := api.CustomerExport{CustomerID: id, City: c.config.City.ID, Currency: c.config.City.Currency}
	if cursor == 0 {
		if err := c.checkCustomerIsKnown("id", customer); err != nil {
			return api.CustomerExport{}, err
		}
		c.viewAs(customer, func(v view.Viewer) { page.Account = v.ExportedAccount() })
		page.Account.CouponUses = c.couponUsesBy(id)
		page.Account.Activity = c.activityAbout(id)
	}
	var found []*order.Order
	var next order.ID
	c.node.View(func(s *state.View) { found, next = s.Find(ordersOf(customer), order.ID(cursor), limit) })
	// Each order is read by itself, so that the state's read lock never delays an apply for long.
	for _, listed := range found {
		c.viewAs(customer, func(v view.Viewer) {
			if o := v.State.Order(listed.ID()); o != nil {
				page.Orders = append(page.Orders, v.ExportedOrder(o))
			}
		})
	}
	page.NextCursor = formatNumberCursor(uint64(next))
	return page, nil
}

func (c *call) viewAs(actor order.Actor, read func(view.Viewer)) {
	c.view(func(v view.Viewer) {
		v.Actor = actor
		read(v)
	})
}

func ordersOf(party order.Actor) state.Search {
	return state.Search{Lists: []state.List{state.OrdersOf(party)}}
}

// checkCustomerIsKnown refuses an id that the city has never seen, which is likely to be mistyped.
func (c *call) checkCustomerIsKnown(field string, customer order.Actor) error {
	var isKnown bool
	c.node.View(func(s *state.View) { isKnown = s.KnowsCustomer(customer.ID) })
	for from := order.ID(0); !isKnown; {
		var found []*order.Order
		c.node.View(func(s *state.View) { found, from = s.Find(ordersOf(customer), from, 1) })
		isKnown = len(found) > 0
		if !isKnown && from == 0 {
			return refusal.New(refusal.UnknownCustomer, "%s: there is no customer %.100q in %s", field, customer.ID, c.config.City.ID)
		}
	}
	return nil
}

// couponUsesBy looks at every coupon, a few at a time, since uses are filed by coupon.
func (c *call) couponUsesBy(customerID string) map[string]int64 {
	const couponsPerRead = 200
	uses := map[string]int64{}
	for from := ""; ; {
		var codes []string
		c.node.View(func(s *state.View) {
			codes = s.CouponCodes(from, couponsPerRead)
			for _, code := range codes {
				if count := s.CouponUsesBy(code, customerID); count > 0 {
					uses[code] = count
				}
			}
		})
		if len(codes) < couponsPerRead {
			return uses
		}
		from = codes[len(codes)-1] + "\x00"
	}
}

// activityAbout goes through the whole trail, a few entries at a time.
func (c *call) activityAbout(customerID string) []api.ActivityEntry {
	search := activitySearch{action: "customer", subject: customerID, to: math.MaxInt64, limit: math.MaxInt}
	for !search.isDone {
		c.view(search.readSome)
	}
	// The search also takes ids that go on after a slash, which are other customers'.
	return slices.DeleteFunc(search.entries, func(entry api.ActivityEntry) bool { return entry.Subject != customerID })
}
