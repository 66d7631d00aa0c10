package workload

import (
	"strings"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// deliver reports a delivery, with the child's hand-over code if it has one. Some couriers first try without it, or
// with wrong ones: a few, one fewer than is allowed, or too many.
func (c courier) deliver(childID string) bool {
	code := c.askForCode(childID)
	if code == "" {
		return c.act(c.random, childID, order.Deliver).Outcome == history.Done
	}
	if c.random.chance(5) {
		c.act(c.random, childID, order.Deliver)
	}
	if c.wrongCodes[childID] == 0 && c.random.chance(15) {
		counts := []int{1, 1, 2, history.MaxWrongCodes - 1, history.MaxWrongCodes - 1, history.MaxWrongCodes}
		for range counts[c.random.IntN(len(counts))] {
			c.giveCode(childID, history.WrongCode, mistype(code))
			c.wrongCodes[childID]++
		}
	}
	if c.giveCode(childID, history.RightCode, code).Outcome == history.Done {
		return true
	}
	return c.wrongCodes[childID] == history.MaxWrongCodes && c.giveUp(childID)
}

// askForCode returns what the customer would show at the door, or nothing if the child has no code or cannot be read.
// It reads the order as support, because a customer whose placement got no reply is not following theirs.
func (c courier) askForCode(childID string) string {
	orderID, _, _ := strings.Cut(childID, "-")
	o, _ := c.w.as(order.Support, c.w.Tag).read(orderID, "")
	for _, child := range o.Children {
		if child.ChildID == childID {
			return child.HandoverCode
		}
	}
	return ""
}

func (c courier) giveCode(childID string, given history.GivenCode, code string) history.Call {
	call := history.Call{Subject: childID, GivenCode: given, WrongCodesBefore: c.wrongCodes[childID]}
	return c.perform(c.random, call, order.Deliver, api.ActionBody{Code: code})
}

// mistype changes a code's first digit.
func mistype(code string) string {
	if code[0] == '0' {
		return "1" + code[1:]
	}
	return "0" + code[1:]
}
