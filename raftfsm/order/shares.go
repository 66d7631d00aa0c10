package order

import (
	"slices"

	"tiffin/raftfsm/money"
)

// Every child is paid in shares, one for each payer. An ordinary order is the case of one
// share, whose payer is member 0.

// Host is the number of the member who opened a group.
const Host = 1

// GroupAtQuote is the group behind a quote, as it stood then.
type GroupAtQuote struct {
	GroupID ID       `msg:"1"`
	Version int      `msg:"2"`
	Members []Member `msg:"3"` // by rising number
}

// Member is one customer of a group.
type Member struct {
	Number     int    `msg:"1"`
	CustomerID string `msg:"2"`
	Name       string `msg:"3,omitempty"`
	PaidBy     int    `msg:"4"` // their own number, or Host
}

// Share is what one payer pays of a part.
type Share struct {
	Payer int        `msg:"1"`
	Sums  money.Sums `msg:"2"`
}

// Members is the group's, or else the one customer.
func (q *Quote) Members() []Member {
	if q.Party == nil {
		return []Member{{CustomerID: q.CustomerID}}
	}
	return q.Party.Members
}

// Member finds a member by number.
func (q *Quote) Member(number int) Member {
	members := q.Members()
	return members[slices.IndexFunc(members, func(m Member) bool { return m.Number == number })]
}

// MemberOf finds a member by customer.
func (q *Quote) MemberOf(customerID string) (member Member, found bool) {
	for _, member := range q.Members() {
		if member.CustomerID == customerID {
			return member, true
		}
	}
	return member, false
}

// Shares returns what each payer pays of the part, in order of payer.
func (p *Part) Shares() []Share {
	if len(p.GroupShares) == 0 {
		return []Share{{Sums: p.Sums}}
	}
	return p.GroupShares
}

// ShareOf is all that one payer pays.
func (p *Plan) ShareOf(payer int) (sums money.Sums) {
	for i := range p.Parts {
		for _, share := range p.Parts[i].Shares() {
			if share.Payer == payer {
				sums = sums.Plus(share.Sums)
			}
		}
	}
	return sums
}

// ShareOut divides a group's parts. Each payer has their lines with those lines' discount
// and tax, and the fee in proportion. The tip is the host's, who alone has chosen it.
// Version 1 shares this, so read version1_plan.go before you change what it gives.
func (p *Plan) ShareOut(party *GroupAtQuote) {
	q := &Quote{Party: party}
	for i := range p.Parts {
		part := &p.Parts[i]
		var shares []Share
		var subtotals []int64
		for _, member := range party.Members {
			sums, hasLines := q.linesPaidBy(member.Number, part)
			if member.Number == Host {
				sums.Tip = part.Sums.Tip
			}
			if hasLines || sums.Tip > 0 {
				shares = append(shares, Share{Payer: member.Number, Sums: sums})
				subtotals = append(subtotals, sums.Subtotal)
			}
		}
		for j, fee := range money.Spread(part.Sums.Fee, subtotals) {
			shares[j].Sums.Fee = fee
			shares[j].Sums = shares[j].Sums.Totalled(p.TaxIncluded)
		}
		part.GroupShares = shares
	}
}

// linesPaidBy adds up a payer's lines.
func (q *Quote) linesPaidBy(payer int, part *Part) (sums money.Sums, found bool) {
	for i := range part.Lines {
		line := &part.Lines[i]
		if q.Member(line.Member).PaidBy == payer {
			sums = sums.Plus(money.Sums{Subtotal: line.amount(), Discount: line.Discount, Tax: line.Tax})
			found = true
		}
	}
	return sums, found
}

// owedShares is what is still owed of each share of a child.
func (o *Order) owedShares(seq int) []int64 {
	shares, child := o.Part(seq).Shares(), o.Child(seq)
	if len(shares) == 1 {
		return []int64{o.OwedFor(seq)}
	}
	owed := make([]int64, len(shares))
	for i, share := range shares {
		owed[i] = share.Sums.Total
		if len(child.RefundedTo) > 0 {
			owed[i] -= child.RefundedTo[i]
		}
	}
	return owed
}

// owedForBy is what one payer still owes for one child.
func (o *Order) owedForBy(seq, payer int) int64 {
	i := slices.IndexFunc(o.Part(seq).Shares(), func(share Share) bool { return share.Payer == payer })
	if i >= 0 {
		return o.owedShares(seq)[i]
	}
	return 0
}

// OwedBy is what one payer has to pay as things stand.
func (o *Order) OwedBy(payer int) (owed int64) {
	for seq := 1; seq <= len(o.Children); seq++ {
		owed += o.owedForBy(seq, payer)
	}
	return owed
}

// OwedFor is what has to be paid for one child as things stand.
func (o *Order) OwedFor(seq int) int64 {
	return o.Part(seq).Sums.Total - o.Child(seq).Refunded
}
