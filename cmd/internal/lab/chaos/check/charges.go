package check

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/raftfsm/refusal"
)

// charges compares what the account says each customer owes with what they were told, and with the ledger.
func (c *checker) charges(r *Result) string {
	totals := map[string]int64{}
	for expected, actual := range c.settled {
		totals[expected.OrderID] = expected.Total()
		for i, child := range expected.Children {
			shown := actual.Children[i]
			price := account.Price{
				Subtotal: shown.Subtotal, Discount: shown.Discount, Tax: shown.Tax,
				Fee: shown.Fee, Tip: shown.Tip, Total: shown.Total,
			}
			r.require(price == child.Price,
				"%s is priced at %+v, and should cost %+v", child.ChildID, price, child.Price)
			charged := shown.Total - shown.Refunded
			r.require(charged == child.TotalOwed(),
				"%s is charged at %d, and its customers owe %d", describe(child), charged, child.TotalOwed())
		}
		for _, payer := range expected.Payers(c.Terms) {
			compareCustomersBooks(r, payer, actual)
		}
	}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		total, isSettled := totals[call.Subject]
		if isSettled && call.Kind == history.Place && call.Outcome == history.Done {
			r.require(call.Amount == total,
				"%s was told that %s costs %d, and it should cost %d", call.Actor, call.Subject, call.Amount, total)
		}
	}
	return fmt.Sprintf("%d orders", len(totals))
}

func compareCustomersBooks(r *Result, payer account.Payer, o *workload.FinalOrder) {
	var charged, balance, debt, refundDue int64
	for _, entry := range o.Ledger {
		for _, posting := range entry.Postings {
			if posting.Owner != payer.CustomerID {
				continue
			}
			switch posting.Book {
			case "debt":
				debt += posting.Amount
			case "failed_refunds":
				refundDue -= posting.Amount
			default:
				balance += posting.Amount
				if entry.Kind != "payment" {
					charged += posting.Amount
				}
			}
		}
	}
	who := fmt.Sprint(payer.CustomerID, " in ", o.OrderID)
	r.require(charged == payer.Owes, "the ledger charges %s %d, and they owe %d", who, charged, payer.Owes)
	r.require(balance == 0, "the ledger leaves %s with a balance of %d", who, balance)
	// What is due after a chargeback depends on the provider's books, so disputes checks that.
	r.require(refundDue == payer.RefundDue() || payer.ChargedBack > 0,
		"the ledger has a refund of %d due to %s, and should have %d", refundDue, who, payer.RefundDue())
	if payer.InDebt {
		r.require(payer.Accepts(debt),
			"the ledger has a debt of %d for %s, and no card paid any of the %d left", debt, who, payer.Left())
	} else {
		r.require(debt == 0, "the ledger has a debt of %d for %s, whose card was good", debt, who)
	}
}

// debtRefusals fails if somebody was refused for a debt, though they had only ever paid with cards that work.
func (c *checker) debtRefusals(r *Result) string {
	mayOwe := map[string]bool{}
	paid, refusals := 0, 0
	for _, o := range c.account().Orders {
		if o.Purchase == nil {
			continue
		}
		for _, member := range o.Purchase.Members {
			actor := "customer:" + member.CustomerID
			mayOwe[actor] = mayOwe[actor] || member.MayFallIntoDebt()
		}
		if o.DebtPaid {
			paid++
		}
	}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if call.Code == refusal.DebtOutstanding {
			refusals++
			r.require(mayOwe[call.Actor], "%s was refused at %s for a debt, and had none", call.Actor, at(call.End))
		}
	}
	return fmt.Sprintf("%d debts paid, %d refusals for a debt", paid, refusals)
}

// cards compares what the account says each card must have paid with what the sandbox has kept.
func (c *checker) cards(r *Result) string {
	kept := map[string][]int64{}
	for _, payment := range c.Books.Payments {
		amount := payment.Captured - payment.Refunded
		if amount == 0 {
			continue
		}
		kept[payment.OrderID] = append(kept[payment.OrderID], amount)
		isExplained := c.orders[payment.OrderID] != nil || c.Attached || c.isUnread(payment.OrderID)
		r.require(isExplained, "the provider has kept %d for %s, which is nobody's order", amount, payment.OrderID)
	}
	cards := 0
	for expected, actual := range c.settled {
		payers := slices.DeleteFunc(expected.Payers(c.Terms), func(payer account.Payer) bool { return payer.InDebt })
		cards += len(payers)
		var owed []int64
		for _, payer := range payers {
			owed = append(owed, payer.Left())
		}
		amounts := kept[expected.OrderID]
		r.require(canBePaired(payers, amounts),
			"the cards of %s should have paid %v, and the provider has kept %v", expected.OrderID, owed, amounts)

		total := -chargedBackFrom(payers)
		for _, amount := range amounts {
			total += amount
		}
		posted := postedTo(actual, "provider")
		r.require(posted == total, "the ledger has %d at the provider for %s, and the provider has kept %d",
			posted, expected.OrderID, total)
	}
	return fmt.Sprintf("%d cards", cards)
}

// canBePaired tells whether each amount can be matched to a different payer, with nothing due from the other payers.
// The provider's books do not name a payer.
func canBePaired(payers []account.Payer, amounts []int64) bool {
	if len(amounts) == 0 {
		return !slices.ContainsFunc(payers, func(payer account.Payer) bool { return !payer.Accepts(0) })
	}
	for i, payer := range payers {
		others := slices.Concat(payers[:i], payers[i+1:])
		if payer.Accepts(amounts[0]) && canBePaired(others, amounts[1:]) {
			return true
		}
	}
	return false
}

// postedTo is an order's debits less its credits in one book.
func postedTo(o *workload.FinalOrder, book string) int64 {
	var total int64
	for _, entry := range o.Ledger {
		for _, posting := range entry.Postings {
			if posting.Book == book {
				total += posting.Amount
			}
		}
	}
	return total
}
