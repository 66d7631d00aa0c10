package state

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// These look through the indexes of all groups, which is quick enough for an erasure or an export, and for nothing frequent.

// QuotesWith returns the ids of a customer's open quotes, and of those of groups that they are a guest in, oldest first.
func (c *cartsByCustomer) QuotesWith(customerID string) (ids []order.ID) {
	c.quotes.Ascend(ownedQuote{customerID: customerID}, func(next ownedQuote) bool {
		if next.customerID == customerID {
			ids = append(ids, next.id)
		}
		return next.customerID == customerID
	})
	for id, guests := range c.quoteGuests {
		if slices.Contains(guests, customerID) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// GroupsWith returns the ids of the groups that a customer hosts or has joined, oldest first.
func (c *cartsByCustomer) GroupsWith(customerID string) (ids []order.ID) {
	for id, places := range c.groupPlaces {
		if slices.ContainsFunc(places, func(place groupPlace) bool { return place.customerID == customerID }) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (c *cartsByCustomer) noteGuests(quote *order.Quote) {
	for _, member := range quote.Members() {
		if member.CustomerID != quote.CustomerID {
			c.quoteGuests[quote.ID] = append(c.quoteGuests[quote.ID], member.CustomerID)
		}
	}
}

// CouponCodes returns up to limit codes of coupons, from one on.
func (c *coupons) CouponCodes(from string, limit int) (codes []string) {
	for code := range c.store.Scan(store.Coupons, from) {
		if len(codes) == limit {
			break
		}
		codes = append(codes, code)
	}
	return codes
}
