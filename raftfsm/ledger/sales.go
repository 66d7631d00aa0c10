package ledger

// Sales adds up what some entries say about a city's trade. docs/books.md defines each figure.
type Sales struct {
	// The orders that made their first sale.
	Orders int64 `json:"orders" msg:"1,omitempty"`
	// What restaurants sold, at the prices on their menus and without tax.
	Gross int64 `json:"gross" msg:"2,omitempty"`
	// What coupons took off those sales, whoever funded them.
	Discounts int64 `json:"discounts" msg:"3,omitempty"`
	// The tax on those sales.
	Tax int64 `json:"tax" msg:"4,omitempty"`
	// The delivery fees that were earned.
	Fees int64 `json:"fees" msg:"5,omitempty"`
	// The tips that couriers got.
	Tips int64 `json:"tips" msg:"6,omitempty"`
	// What customers paid for cancelling before there was a sale.
	CancellationCharges int64 `json:"cancellationCharges" msg:"7,omitempty"`
	// The part of all that which customers did not have to pay, or got back.
	Refunds int64 `json:"refunds" msg:"8,omitempty"`
	// What customers were charged: gross − discounts + tax + fees + tips + cancellationCharges + unattributed − refunds.
	Charged int64 `json:"charged" msg:"9,omitempty"`
	// The commission on the sales.
	Commission int64 `json:"commission" msg:"10,omitempty"`
	// What restaurants earned with tax, after commission and the coupons and refunds that they bore.
	Restaurants int64 `json:"restaurants" msg:"11,omitempty"`
	// What couriers earned, besides tips.
	Pay int64 `json:"pay" msg:"12,omitempty"`
	// What operators credited to restaurants and couriers, less what they charged them.
	Adjustments int64 `json:"adjustments" msg:"13,omitempty"`
	// What the platform kept: charged − restaurants − pay − tips − adjustments.
	Kept int64 `json:"kept" msg:"14,omitempty"`
	// What was written off, waived or charged back. It has not been taken off `kept`.
	Losses int64 `json:"losses" msg:"15,omitempty"`
	// The tax that was undone by refunds charged to restaurants. It is part of `refunds`, and has not been taken off `tax`.
	TaxRefunded int64 `json:"taxRefunded" msg:"16,omitempty"`
	// What was kept of the payments of orders that a restore lost, and the tips whose courier it lost. It is part of `kept`.
	Unattributed int64 `json:"unattributed" msg:"17,omitempty"`
}

// Add adds other figures to these.
func (s *Sales) Add(other Sales) {
	s.Orders += other.Orders
	s.Gross += other.Gross
	s.Discounts += other.Discounts
	s.Tax += other.Tax
	s.Fees += other.Fees
	s.Tips += other.Tips
	s.CancellationCharges += other.CancellationCharges
	s.Refunds += other.Refunds
	s.Charged += other.Charged
	s.Commission += other.Commission
	s.Restaurants += other.Restaurants
	s.Pay += other.Pay
	s.Adjustments += other.Adjustments
	s.Kept += other.Kept
	s.Losses += other.Losses
	s.TaxRefunded += other.TaxRefunded
	s.Unattributed += other.Unattributed
}

// IsSale tells whether the entry credits a restaurant with a sale.
func (e *Entry) IsSale() bool {
	for _, posting := range e.Postings {
		if posting.Purpose == Sale {
			return true
		}
	}
	return false
}

// Sales returns what the entry adds to a city's sales. The discount and the fee of a sale have
// no postings of their own, so the caller gives them.
func (e *Entry) Sales(discount, fee int64) Sales {
	sales := Sales{Discounts: discount, Fees: fee}
	for _, posting := range e.Postings {
		sales.addPosting(posting)
	}
	sales.Charged = sales.Restaurants + sales.Pay + sales.Tips + sales.Adjustments + sales.Kept
	if e.Kind == Ending && !e.IsSale() {
		sales.CancellationCharges = sales.Charged - sales.Fees - sales.Tips
	}
	inFull := sales.Gross - sales.Discounts + sales.Tax + sales.Fees + sales.Tips + sales.CancellationCharges + sales.Unattributed
	sales.Refunds = inFull - sales.Charged
	return sales
}

func (s *Sales) addPosting(posting Posting) {
	credit := -posting.Amount
	switch posting.Account.Book {
	case Platform:
		s.Kept += credit
	case WrittenOff, Waived, Chargebacks:
		s.Losses += posting.Amount
	default:
	}
	switch posting.Purpose {
	case Sale:
		s.Restaurants += credit
		if posting.Account.Book == Tax {
			s.Tax += credit
		} else {
			s.Gross += credit
		}
	case Commission:
		s.Restaurants += credit
		s.Commission += posting.Amount
	case Coupon:
		s.Restaurants += credit
	case Refunded:
		s.Restaurants += credit
		if posting.Account.Book == Tax {
			s.TaxRefunded += posting.Amount
		}
	case Pay:
		s.Pay += credit
	case Tip:
		s.Tips += credit
	case Adjusted:
		s.Adjustments += credit
	case Unattributed:
		s.Unattributed += credit
	case Unspecified, Cash: // a payout or cash changes who holds money, and not who has earned it
	}
}
