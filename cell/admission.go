package cell

import (
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
)

// providerBacklogSeconds is how much work may wait for the provider's rate limit. Behind
// more, a new order would only wait out its payment window, and hold up the next.
const providerBacklogSeconds = 60

// admit turns new orders away while the city holds all that it can. Those under way are never refused.
func (n *Node) admit(command raftfsm.Command) error {
	switch command.(type) {
	case *raftfsm.MakeQuote, *raftfsm.Place, *raftfsm.OpenGroup, *raftfsm.QuoteGroup:
	default:
		return nil
	}
	var counts raftfsm.Counts
	n.View(func(s *raftfsm.State) { counts = s.Counts() })
	switch rate := n.config.Payments.CallsPerSecond; {
	case max(counts.Orders, counts.Quotes) >= n.config.Limits.LiveOrders:
		return refusal.Overload("the city holds its limit of %d live orders or open quotes", n.config.Limits.LiveOrders)
	case rate > 0 && counts.Calls >= rate*providerBacklogSeconds:
		return refusal.Overload("%d orders are waiting for the payment provider", counts.Calls)
	}
	return nil
}
