package order

import "testing"

func TestTicketsStayUniqueInAKitchenWithMoreChildrenThanShortTickets(t *testing.T) {
	const orders = 6000
	taken := map[int64]bool{}
	for id := range ID(orders) {
		o := &Order{Quote: &Quote{ID: id << 12, Plan: Plan{Parts: make([]Part, 2)}}, Children: make([]Child, 2)}
		o.IssueTickets(func(_ string, ticket int64) bool { return taken[ticket] })
		for _, child := range o.All {
			taken[child.Ticket] = true
			if id < 1000 && (child.Ticket < 1000 || child.Ticket > 9999) {
				t.Fatalf("beside only %d others, a ticket is %d", len(taken), child.Ticket)
			}
		}
	}
	if len(taken) != 2*orders {
		t.Errorf("%d children have %d tickets", 2*orders, len(taken))
	}
}
