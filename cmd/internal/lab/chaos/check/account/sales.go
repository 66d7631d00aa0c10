package account

// Sales is the figures of "Sales" in docs/books.md, but for the losses.
type Sales struct {
	Orders, Gross, Discounts, Tax, Fees, Tips, CancellationCharges, Refunds, Charged int64
	Commission, Restaurants, Pay, Adjustments, Kept                                  int64
}

// AddOrder counts an order that has ended. pay is what its couriers got besides tips, which the account alone may
// leave in doubt.
func (s *Sales) AddOrder(o *Order, pay int64) {
	madeSale := false
	for _, child := range o.Children {
		madeSale = madeSale || child.Restaurant.Sales > 0
		s.Gross += child.Restaurant.Sales
		s.Discounts += child.discountOnSale
		s.Tax += child.Restaurant.Tax + child.TaxUndone
		s.Fees += child.earnedFee
		s.Tips += child.Courier.Tips
		s.CancellationCharges += child.cancellationCharge
		s.Charged += child.TotalOwed()
		s.Commission -= child.Restaurant.Commission
		s.Restaurants += child.Restaurant.Total()
	}
	if madeSale {
		s.Orders++
	}
	s.Pay += pay
	s.derive()
}

// AddAdjustment counts what an operator credited to a restaurant or a courier.
func (s *Sales) AddAdjustment(amount int64) {
	s.Adjustments += amount
	s.derive()
}

func (s *Sales) derive() {
	s.Refunds = s.Gross - s.Discounts + s.Tax + s.Fees + s.Tips + s.CancellationCharges - s.Charged
	s.Kept = s.Charged - s.Restaurants - s.Pay - s.Tips - s.Adjustments
}
