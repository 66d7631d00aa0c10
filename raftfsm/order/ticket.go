package order

import "strconv"

// A ticket is the number by which people name a child. It is unique among the live children of one restaurant.

const (
	shortestTicket = 1000
	// triesPerLength is how many tickets are tried before one with another digit. Only a restaurant with thousands of
	// live children comes to that.
	triesPerLength = 16
)

// IssueTickets gives each child of a new order a ticket that isTaken does not know.
func (o *Order) IssueTickets(isTaken func(restaurantID string, ticket int64) bool) {
	// The numbers are scattered, so that two which are called out together are seldom alike.
	// The generator is written out because an apply must not change with Go's.
	const multiplier, increment = 6364136223846793005, 1442695040888963407
	scattered := uint64(o.ID())
	for id, child := range o.All {
		least := int64(shortestTicket)
		for tries := 1; child.Ticket == 0; tries++ {
			scattered = scattered*multiplier + increment
			ticket := least + int64(scattered>>33)%(9*least)
			if !o.hasTicket(ticket) && !isTaken(o.Part(id.Seq).RestaurantID, ticket) {
				child.Ticket = ticket
			}
			if tries%triesPerLength == 0 {
				least *= 10
			}
		}
	}
}

func (o *Order) hasTicket(ticket int64) bool {
	for i := range o.Children {
		if o.Children[i].Ticket == ticket {
			return true
		}
	}
	return false
}

// Ticket returns a child's ticket. One that was placed in version 1 has the end of its id instead.
func (o *Order) Ticket(seq int) string {
	if ticket := o.Child(seq).Ticket; ticket != 0 {
		return strconv.FormatInt(ticket, 10)
	}
	const digitsKept = 5
	id := o.ID().String()
	return id[max(len(id)-digitsKept, 0):] + "-" + strconv.Itoa(seq)
}
