package fsmtest

import (
	"fmt"
	"maps"
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// followGroup keeps what each member asked for last.
func (a *auditor) followGroup(done *command.Membership) {
	if done == nil {
		return
	}
	switch cmd := a.last.Command.(type) {
	case *command.OpenGroup:
		if a.groups[done.GroupID] == nil {
			a.groups[done.GroupID] = map[string]*command.PutGroupItems{}
		}
	case *command.PutGroupItems:
		asked := *cmd
		if before := a.groups[done.GroupID][a.last.Actor.ID]; before != nil && cmd.SameCard {
			asked.MethodID = before.MethodID
		}
		a.groups[done.GroupID][a.last.Actor.ID] = &asked
	case *command.RemoveMember:
		group := a.state().Group(done.GroupID)
		maps.DeleteFunc(a.groups[done.GroupID], func(id string, _ *command.PutGroupItems) bool {
			return group == nil || group.MemberOf(id) == nil
		})
	}
}

// notePayers works out who pays for whom. A guest pays only if they gave a card.
func (a *auditor) notePayers(quote *order.Quote) {
	ours := a.orders[quote.ID]
	host := a.last.Actor.ID
	ours.paidBy = map[string]string{}
	for _, member := range quote.Members() {
		id := member.CustomerID
		ours.paidBy[id] = host
		if id == host || a.groups[quote.Party.GroupID][id].MethodID != "" {
			ours.paidBy[id] = id
			ours.payers = append(ours.payers, &auditedPayer{bill: bill{quote.ID, id}, books: map[ledger.Book]int64{}})
		}
	}
}

// checkShares works out a part's shares as docs/groups.md has them.
func (a *auditor) checkShares(quote *order.Quote, seq int) []auditedShare {
	ours := a.orders[quote.ID]
	o := &order.Order{Quote: quote}
	part := o.Part(seq)
	shares := make([]auditedShare, len(ours.payers))
	var sharing []int
	var subtotals []int64
	for i, payer := range ours.payers {
		served := a.served(o, seq, nil, payer.payer)
		shares[i].owes = served.food
		theirs := func(line order.Line) bool { return ours.paidBy[quote.Member(line.Member).CustomerID] == payer.payer }
		if i == 0 && part.Sums.Tip > 0 || slices.ContainsFunc(part.Lines, theirs) {
			sharing = append(sharing, i)
			subtotals = append(subtotals, served.subtotal)
		}
	}
	shares[0].tip = part.Sums.Tip
	for i, fee := range share(part.Sums.Fee, subtotals) {
		shares[sharing[i]].fee = fee
	}
	want := map[string]int64{}
	got := map[string]int64{}
	var sum int64
	for i, payer := range ours.payers {
		shares[i].owes += shares[i].fee + shares[i].tip
		want[payer.payer] = shares[i].owes
		got[payer.payer] = 0
		sum += shares[i].owes
	}
	for _, share := range part.Shares() {
		got[quote.Member(share.Payer).CustomerID] += share.Sums.Total
	}
	if !maps.Equal(got, want) || sum != part.Sums.Total {
		a.t.Fatalf("part %d of %s costs %d, and is shared as %v, want %v", seq, quote.ID, part.Sums.Total, got, want)
	}
	return shares
}

// checkGroupsOrder holds an order to what its members want at that moment, each on their own card.
func (a *auditor) checkGroupsOrder(o *order.Order) {
	if o.Quote.Party == nil || a.orders[o.ID()].events > 0 {
		return
	}
	got := map[string]int64{}
	want := map[string]int64{}
	for _, part := range o.Quote.Plan.Parts {
		for _, line := range part.Lines {
			got[o.Quote.Member(line.Member).CustomerID+" "+line.ItemID] += line.Quantity
		}
	}
	for id, asked := range a.groups[o.Quote.Party.GroupID] {
		for _, line := range asked.Lines {
			want[id+" "+line.ItemID] += line.Quantity
		}
		if p := paymentOf(o, id); p != nil && id != o.Quote.CustomerID && p.Card.MethodID != asked.MethodID {
			a.t.Fatalf("%s pays for %s with %+v, and gave %q", id, o.ID(), p.Card, asked.MethodID)
		}
	}
	if !maps.Equal(got, want) {
		a.t.Fatalf("%s is for %v, and its group wants %v", o.ID(), got, want)
	}
	if earlier := a.state().Order(a.ordered[o.Quote.Party.GroupID]); earlier != nil {
		if slices.ContainsFunc(earlier.Children, func(child order.Child) bool { return child.Paid || child.State.Live() }) {
			a.t.Fatalf("%s and %s are orders of one group", earlier.ID(), o.ID())
		}
		a.seen["a group's second try"]++
	}
	a.ordered[o.Quote.Party.GroupID] = o.ID()
	a.seen[fmt.Sprint("a group order with payers: ", len(o.Payments))]++
}
