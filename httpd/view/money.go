package view

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// seesMoneyOf reports whether the viewer may see a payer's card, debts and disputes. Members of a group see only their own.
func (v Viewer) seesMoneyOf(o *order.Order, payer int) bool {
	return v.Actor.IsStaff() || payer == 0 || o.Quote.Member(payer).CustomerID == v.Actor.ID
}

// payment adds up the payments of the payers for whom counts is true.
func (v Viewer) payment(o *order.Order, counts func(payer int) bool) *api.Payment {
	shown := &api.Payment{}
	for i := range o.Payments {
		p := &o.Payments[i]
		if !counts(p.Payer) {
			continue
		}
		shown.InCash = o.IsCash()
		shown.CashTaken += p.CashTaken
		shown.Debt += p.Standing.Debt
		shown.RefundDue += p.Standing.RefundDue
		shown.Settled += p.Standing.Settled
		shown.Repaid += p.Standing.Repaid
		if v.Actor.IsStaff() {
			shown.Waived += p.Standing.Waived
			shown.WrittenOff += p.Standing.WrittenOff
		}
		shown.Authorised += p.Intent.Authorised
		shown.Captured += p.Intent.Captured
		shown.Refunded += p.Refunded()
		shown.RefundPending += p.RefundsIn(order.RefundPending)
		shown.ChargedBack += p.Manual.ChargedBack
		shown.DisputeOpen = shown.DisputeOpen || p.DisputeStage() == order.DisputeOpen
		if p.IsForDebt() {
			shown.DebtPayment = p.DebtStatus.String()
		}
		if p.Intent.Hold == order.HoldNeedsAction && o.OwedOn(p) > 0 {
			shown.Action = &api.PaymentAction{Type: "authenticate", ExpiresAt: o.PayBy(p)}
			// Whoever has the secret can complete the payment.
			if v.Actor.Role == order.Customer {
				shown.Action.ClientSecret = p.Intent.ClientSecret
			}
		}
	}
	return shown
}

// Coupon shows a coupon with its uses.
func Coupon(coupon *state.Coupon) api.Coupon {
	terms := &coupon.Terms
	return api.Coupon{Code: coupon.Code, Uses: coupon.Uses, Retired: coupon.Retired, CouponBody: api.CouponBody{
		Amount: terms.Amount, Percent: terms.Percent, RestaurantID: terms.RestaurantID, ExpiresAt: terms.ExpiresAt,
		MaxUses: orNull(terms.MaxUses), MaxUsesPerCustomer: orNull(terms.MaxUsesPerCustomer),
	}}
}

// Debts returns an order's lines in the list of debts.
func Debts(o *order.Order) (debts []api.Debt) {
	for i := range o.Payments {
		if p := &o.Payments[i]; p.Standing.Debt > 0 || p.Standing.RefundDue > 0 {
			debt := api.Debt{OrderID: o.ID().String(), PlacedAt: o.PlacedAt, Debt: p.Standing.Debt, RefundDue: p.Standing.RefundDue}
			// A broken order must not break the whole list.
			state.Guard(func() { debt.CustomerID = o.Quote.Member(p.Payer).CustomerID })
			debts = append(debts, debt)
		}
	}
	return debts
}

// Cards shows the viewer's saved cards.
func (v Viewer) Cards() (saved api.Cards) {
	for _, card := range v.State.Cards(v.Actor.ID) {
		saved.Cards = append(saved.Cards, api.Card{
			PaymentMethodID: card.MethodID,
			Brand:           card.Brand,
			Last4:           card.Last4,
			ExpMonth:        card.ExpMonth,
			ExpYear:         card.ExpYear,
		})
	}
	return saved
}

// PaymentRecords shows an order's payments, for comparing with the provider's books.
func (v Viewer) PaymentRecords(o *order.Order) (records []api.PaymentRecord) {
	type whose struct{ payer, debtPayment int }
	posted := map[whose]int64{}
	for _, number := range o.Entries {
		entry := v.State.Entry(number)
		if entry == nil {
			continue // a broken order then shows as a difference, and the others can still be compared
		}
		for _, posting := range entry.Postings {
			if posting.Account.Book == ledger.Provider {
				posted[whose{entry.Payer, entry.DebtPayment}] += posting.Amount
			}
		}
	}
	for i := range o.Payments {
		p := &o.Payments[i]
		entries := whose{payer: p.Payer}
		if p.IsForDebt() {
			entries.debtPayment = i
		}
		if p.InCash {
			continue
		}
		record := api.PaymentRecord{
			OrderID:     o.ID().String(),
			IntentID:    p.Intent.ID,
			Held:        p.Intent.Hold == order.HoldOpen,
			Authorised:  p.Intent.Authorised,
			Captured:    p.Intent.Captured,
			Refunded:    p.Refunded(),
			ChargedBack: p.Manual.ChargedBack,
			Posted:      posted[entries],
			Waiting:     p.Call != nil || p.Intent.Hold == order.HoldNeedsAction,
		}
		if v.State.AwaitsRevival(o.ID()) {
			record.Waiting = true // after a restore, the payment has yet to be looked up at the provider
		}
		if p.Call != nil {
			record.Call = p.Call.Kind.String()
			record.CallSince = p.Call.FrozenAt
			record.CallAmount = p.Call.Amount
		}
		records = append(records, record)
	}
	return records
}

// Books shows the city's trial balance.
func (v Viewer) Books() api.Books {
	books := api.Books{Currency: v.State.City().Currency, Balances: map[string]int64{}}
	for book := range ledger.Book(ledger.Books()) {
		books.Balances[book.String()] = v.State.Total(book)
	}
	return books
}

// Entries shows an order's entries in the ledger.
func (v Viewer) Entries(o *order.Order) api.Entries {
	shown := api.Entries{Currency: v.State.City().Currency}
	for _, number := range o.Entries {
		entry := v.State.Entry(number)
		postings := make([]api.Posting, len(entry.Postings))
		for i, p := range entry.Postings {
			postings[i] = api.Posting{Book: p.Account.Book.String(), Owner: p.Account.Owner, Purpose: p.Purpose.String(), Amount: p.Amount}
		}
		shown.Entries = append(shown.Entries, api.Entry{
			EntryID: strconv.FormatUint(number, 10), At: entry.At, Kind: entry.Kind.String(), ChildID: childOfEntry(entry),
			Postings: postings, Reason: entry.Reason,
		})
	}
	return shown
}

func childOfEntry(entry *ledger.Entry) string {
	if entry.Child == 0 {
		return ""
	}
	return order.ChildID{Order: order.ID(entry.Order), Seq: entry.Child}.String()
}
