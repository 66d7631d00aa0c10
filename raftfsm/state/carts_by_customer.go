package state

import (
	"cmp"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/order"
)

// cartsByCustomer indexes what each customer has in quotes and groups, so that it can be bounded. It has no
// table: carts fills it. It remembers what each record added, so it can forget one without reading it.
type cartsByCustomer struct {
	quoteOwners map[order.ID]string
	quotes      *btree.BTreeG[ownedQuote]
	quoteCounts counter
	quoteGuests map[order.ID][]string // only for the quotes of groups

	groupPlaces map[order.ID][]groupPlace
	joined      counter // groups, by each guest
	lineBytes   counter // in all groups, by member
}

// ownedQuote sorts a customer's quotes together, the oldest first.
type ownedQuote struct {
	customerID string
	id         order.ID
}

func (q ownedQuote) before(other ownedQuote) bool {
	return cmp.Or(cmp.Compare(q.customerID, other.customerID), cmp.Compare(q.id, other.id)) < 0
}

// groupPlace is what one member takes up in one group.
type groupPlace struct {
	customerID string
	isGuest    bool
	lineBytes  int64
}

func newCartsByCustomer() cartsByCustomer {
	return cartsByCustomer{
		quoteOwners: map[order.ID]string{},
		quotes:      newTree(ownedQuote.before),
		quoteCounts: counter{},
		quoteGuests: map[order.ID][]string{},
		groupPlaces: map[order.ID][]groupPlace{},
		joined:      counter{},
		lineBytes:   counter{},
	}
}

// QuotesOf returns how many quotes a customer has that have been neither used nor swept.
func (c *cartsByCustomer) QuotesOf(customerID string) int64 { return c.quoteCounts[customerID] }

// OldestQuoteOf returns the id of a customer's oldest quote, or 0.
func (c *cartsByCustomer) OldestQuoteOf(customerID string) (id order.ID) {
	c.quotes.Ascend(ownedQuote{customerID: customerID}, func(first ownedQuote) bool {
		if first.customerID == customerID {
			id = first.id
		}
		return false
	})
	return id
}

// GroupsJoinedBy returns how many groups a customer is a guest in.
func (c *cartsByCustomer) GroupsJoinedBy(customerID string) int64 { return c.joined[customerID] }

// BytesInGroups returns the size of a customer's lines in all their groups, as order.BytesOf counts it.
func (c *cartsByCustomer) BytesInGroups(customerID string) int64 { return c.lineBytes[customerID] }

func (c *cartsByCustomer) noteQuote(quote *order.Quote) {
	c.forgetQuote(quote.ID)
	c.quoteOwners[quote.ID] = quote.CustomerID
	c.quotes.Set(ownedQuote{customerID: quote.CustomerID, id: quote.ID})
	c.quoteCounts.add(quote.CustomerID, 1)
	c.noteGuests(quote)
}

func (c *cartsByCustomer) forgetQuote(id order.ID) {
	owner, known := c.quoteOwners[id]
	if !known {
		return
	}
	delete(c.quoteOwners, id)
	delete(c.quoteGuests, id)
	c.quotes.Delete(ownedQuote{customerID: owner, id: id})
	c.quoteCounts.add(owner, -1)
}

// noteMembers replaces whatever was noted of a group before.
func (c *cartsByCustomer) noteMembers(group *Group) {
	c.forgetMembers(group.ID)
	places := make([]groupPlace, len(group.Members))
	for i := range group.Members {
		member := &group.Members[i]
		places[i] = groupPlace{customerID: member.Member.CustomerID, isGuest: i > 0, lineBytes: order.BytesOf(member.Lines)}
	}
	c.groupPlaces[group.ID] = places
	c.countPlaces(places, 1)
}

func (c *cartsByCustomer) forgetMembers(groupID order.ID) {
	c.countPlaces(c.groupPlaces[groupID], -1)
	delete(c.groupPlaces, groupID)
}

func (c *cartsByCustomer) countPlaces(places []groupPlace, sign int64) {
	for _, place := range places {
		c.lineBytes.add(place.customerID, sign*place.lineBytes)
		if place.isGuest {
			c.joined.add(place.customerID, sign)
		}
	}
}
