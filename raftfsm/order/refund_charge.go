package order

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
)

// A refund that is charged to a restaurant undoes that much of its sale, with the tax on it, and returns the commission
// on that part. It can undo no more than the whole sale, so the platform bears any rest, and all of it if there is no sale.

// ChargedToRestaurant is the Code of the REFUNDED event of such a refund.
const ChargedToRestaurant = "charged_to_restaurant"

// sale is what an ending gave a restaurant, or a part of that.
type sale struct {
	gross      int64 // with tax, and less the restaurant's own coupon
	tax        int64
	commission int64
}

func saleIn(ending *ledger.Entry) (s sale) {
	for _, posting := range ending.Postings {
		switch book := posting.Account.Book; {
		case book == ledger.Tax:
			s.tax -= posting.Amount
			s.gross -= posting.Amount
		case book == ledger.Restaurant && posting.Purpose == ledger.Commission:
			s.commission += posting.Amount
		case book == ledger.Restaurant:
			s.gross -= posting.Amount
		}
	}
	return s
}

// undoneBy returns the part of a sale that refunds of so much in all undo.
func (s sale) undoneBy(refunded int64) sale {
	gross := max(min(refunded, s.gross), 0)
	return sale{gross: gross, tax: money.Fraction(s.tax, gross, s.gross), commission: money.Fraction(s.commission, gross, s.gross)}
}

// ChargeRefund puts the refund that has just been made for a child to its restaurant, and returns what that costs the
// restaurant now. A live child has no sale yet, so its charge waits for its ending. stored reads the ledger.
func (c *Change) ChargeRefund(seq int, amount int64, stored func(number uint64) *ledger.Entry) (cost int64) {
	c.Events[len(c.Events)-1].Code = ChargedToRestaurant
	child := c.Order.Child(seq)
	earlier := child.ChargedRefunds
	child.ChargedRefunds += amount
	// The sale is read from the books, since they have it under whichever terms and release it was made.
	var entries []*ledger.Entry
	for _, number := range c.Order.Entries {
		entries = append(entries, stored(number))
	}
	for _, entry := range append(entries, c.Entries...) {
		if entry.Kind == ledger.Ending && entry.Child == seq {
			return c.postChargedRefunds(entry, earlier)
		}
	}
	return 0
}

// postChargedRefunds charges a restaurant for an ended child's refunds beyond those that it has been charged for, and
// returns the cost. It works from running totals, so that several refunds round as one would.
func (c *Change) postChargedRefunds(ending *ledger.Entry, earlier int64) (cost int64) {
	seq := ending.Child
	sold := saleIn(ending)
	before := sold.undoneBy(earlier)
	after := sold.undoneBy(c.Order.Child(seq).ChargedRefunds)
	gross := after.gross - before.gross
	tax := after.tax - before.tax
	commission := after.commission - before.commission

	restaurantID := c.Order.Part(seq).RestaurantID
	entry := c.entry(ledger.Refund, seq)
	entry.Debit(ledger.Restaurant, restaurantID, ledger.Refunded, gross-tax)
	entry.Debit(ledger.Tax, restaurantID, ledger.Refunded, tax)
	entry.Credit(ledger.Restaurant, restaurantID, ledger.Commission, commission)
	entry.BalanceWith(ledger.Platform, "")
	c.post(entry)
	return gross - commission
}
