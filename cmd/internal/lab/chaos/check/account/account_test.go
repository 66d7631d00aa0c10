package account

import (
	"go/build"
	"maps"
	"slices"
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
)

const (
	toTheDoor = "PAID accept ready assign collect "
	fromThere = " ready assign collect deliver"
)

func TestTheAccountSharesNoCodeWithTheProduct(t *testing.T) {
	allowed := []string{"tiffin/cmd/internal/lab/chaos/history", "tiffin/raftfsm/refusal"}
	here, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range here.Imports {
		if strings.HasPrefix(path, "tiffin/") && !slices.Contains(allowed, path) {
			t.Errorf("it imports %s", path)
		}
	}
}

// The amounts are those of "The postings" in docs/money.md.
func TestEachEndingHasItsRow(t *testing.T) {
	sale := Earnings{Sales: 2000, Tax: 100, Commission: -400}
	payAndTip := Earnings{Pay: 250, Tips: 200}
	for _, test := range []struct {
		script              string
		ending              Ending
		pays                int64
		restaurant, courier Earnings
		holdsCoupon         bool
	}{
		{script: toTheDoor + "deliver", ending: Delivered, pays: 2600, restaurant: sale, courier: payAndTip,
			holdsCoupon: true},
		{script: "wait CANCELLED", ending: Unpaid},
		{script: "PAID reject", ending: Rejected},
		{script: "PAID wait REJECTED", ending: Unanswered},
		{script: "PAID cancel", ending: ByCustomer},
		{script: "PAID accept cancel", ending: ByCustomer, holdsCoupon: true},
		{script: "PAID accept cook cancel", ending: ByCustomer, pays: 1050, restaurant: sale, holdsCoupon: true},
		{script: "PAID accept ready assign arrive cancel", ending: ByCustomer, pays: 1050, restaurant: sale,
			holdsCoupon: true},
		{script: toTheDoor + "cancel", ending: ByCustomer, pays: 2600, restaurant: sale, courier: payAndTip,
			holdsCoupon: true},
		{script: toTheDoor + "knock linger not-home", ending: ByCustomer, pays: 2600, restaurant: sale, courier: payAndTip,
			holdsCoupon: true},
		{script: "PAID accept cook back-out", ending: ByRestaurant},
		{script: "PAID accept arrive assign back-out arrive", ending: ByRestaurant},
		{script: "PAID accept assign arrive release back-out", ending: ByRestaurant},
		{script: "PAID accept assign arrive back-out", ending: ByRestaurant, courier: Earnings{Pay: 250}},
		{script: "PAID accept assign arrive no-food", ending: ByRestaurant, courier: Earnings{Pay: 250}},
		{script: "PAID accept assign arrive wait CANCELLED:no_food", ending: ByRestaurant, courier: Earnings{Pay: 250}},
		{script: "PAID accept wait CANCELLED:no_courier", ending: ByPlatform},
		{script: "PAID accept cook wait CANCELLED:no_courier", ending: ByPlatform, restaurant: sale},
		{script: toTheDoor + "not-home", ending: Lost, restaurant: sale},
		{script: "PAID accept assign ride-off back-out", ending: ByRestaurant},
		{script: toTheDoor + "wait FAILED_DELIVERY", ending: Lost, restaurant: sale},
	} {
		t.Run(test.script, func(t *testing.T) {
			o := oneThali().play(first, test.script).validOrder(t)
			child := o.Children[0]
			if child.Ending != test.ending || child.TotalOwed() != test.pays || o.HoldsCoupon() != test.holdsCoupon {
				t.Errorf("it ended as %q, the customer pays %d, and a coupon is held: %v",
					child.Ending, child.TotalOwed(), o.HoldsCoupon())
			}
			if child.Restaurant != test.restaurant || child.Courier != test.courier || child.PayIsUncertain {
				t.Errorf("the restaurant gets %+v, and the courier %+v; in doubt: %v",
					child.Restaurant, child.Courier, child.PayIsUncertain)
			}
		})
	}
}

func TestPrices(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*scenario)
		want   [2]Price
	}{
		// The fee of 300 divides as 200.06 and 99.93, and the tip as 133.37 and 66.62. The tax on 999 is 124.875.
		"what rounding leaves goes to the largest": {func(*scenario) {}, [2]Price{
			{Subtotal: 2000, Tax: 100, Fee: 201, Tip: 134, Total: 2435},
			{Subtotal: 999, Tax: 125, Fee: 99, Tip: 66, Total: 1289},
		}},
		"a percent is rounded down, and comes off before tax": {func(s *scenario) { s.purchase.Coupon = "TEN" }, [2]Price{
			{Subtotal: 2000, Discount: 200, Tax: 90, Fee: 201, Tip: 134, Total: 2225},
			{Subtotal: 999, Discount: 99, Tax: 113, Fee: 99, Tip: 66, Total: 1178},
		}},
		"a restaurant's coupon holds only there": {func(s *scenario) { s.purchase.Coupon = "DOSA" }, [2]Price{
			{Subtotal: 2000, Discount: 500, Tax: 75, Fee: 201, Tip: 134, Total: 1910},
			{Subtotal: 999, Tax: 125, Fee: 99, Tip: 66, Total: 1289},
		}},
		"prices may include tax": {func(s *scenario) { s.log.Setup.Rules.PricesIncludeTax = true }, [2]Price{
			{Subtotal: 2000, Tax: 95, Fee: 201, Tip: 134, Total: 2335},
			{Subtotal: 999, Tax: 111, Fee: 99, Tip: 66, Total: 1164},
		}},
		"a surge raises its own child's fee": {func(s *scenario) { s.facts.Contents[1].SurgePercent = 50 }, [2]Price{
			{Subtotal: 2000, Tax: 100, Fee: 201, Tip: 134, Total: 2435},
			{Subtotal: 999, Tax: 125, Fee: 148, Tip: 66, Total: 1338},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneThali().pack(wok, Line{"idli", 3, 1})
			test.change(s)
			children := s.validOrder(t).Children
			got := [2]Price{children[0].Price, children[1].Price}
			if got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestNoShareOfADiscountPassesItsLine(t *testing.T) {
	got := spreadWithin(5, []int64{2, 2, 2})
	if !slices.Equal(got, []int64{2, 2, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestAMissingLineTakesItsDiscountAndTaxWithIt(t *testing.T) {
	s := newScenario().pack(dosa, Line{"thali", 1, 1}, Line{"tea", 2, 1})
	s.purchase.Coupon = "DOSA"
	child := s.acceptWithout(first, 1).play(first, fromThere).validOrder(t).Children[0]
	// The tea is left: 2000, less its half of the coupon, with the whole fee and tip.
	if child.TotalOwed() != 2250 || child.Restaurant != (Earnings{Sales: 2000, Commission: -350, Coupons: -250}) {
		t.Errorf("the customer pays %d, and the restaurant gets %+v", child.TotalOwed(), child.Restaurant)
	}
}

func TestARefundIsNeverTakenBack(t *testing.T) {
	for refund, want := range map[int64]int64{100: 1050, 2000: 600} {
		child := oneThali().play(first, "PAID accept cook").refund(refund, "").play(first, "cancel").validOrder(t).Children[0]
		if child.TotalOwed() != want || child.Restaurant.Total() != 1700 {
			t.Errorf("after a refund of %d the customer pays %d, and the restaurant gets %+v",
				refund, child.TotalOwed(), child.Restaurant)
		}
	}
}

func TestEachPayerOfAGroupOwesTheirShare(t *testing.T) {
	for name, test := range map[string]struct {
		play      func(*scenario)
		asha, ben int64
	}{
		"the host has the tip, and the guest without a card": {func(s *scenario) {
			s.play(first, "PAID")
		}, 3525, 1075},
		"a payer who gets nothing pays no fee": {func(s *scenario) {
			s.acceptWithout(first, 2)
		}, 3525, 0},
		"a refund is shared by what is owed": {func(s *scenario) {
			s.play(first, "PAID").refund(100, "")
		}, 3448, 1052},
		"a refund for a guest goes to their payer": {func(s *scenario) {
			s.play(first, "PAID").refund(100, chitra)
		}, 3425, 1075},
		"the host's cancel costs the guests too": {func(s *scenario) {
			s.play(first, "PAID accept cook cancel")
		}, 1550, 500},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario()
			s.purchase.Members = append(s.purchase.Members,
				history.Member{CustomerID: ben, Card: visa}, history.Member{CustomerID: chitra})
			test.play(s.pack(dosa, Line{"thali", 1, 1}, Line{"tea", 1, 2}, Line{"tea", 1, 3}))
			got := s.validOrder(t).Children[0].Owed
			if !maps.Equal(got, map[string]int64{asha: test.asha, ben: test.ben}) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestARestaurantEarnsNothingByFailingASibling(t *testing.T) {
	s := oneThali().pack(dosa, Line{"tea", 1, 1}).pack(wok, Line{"tea", 1, 1})
	s.purchase.AllOrNothing = true
	s.play(second, "PAID accept cook").play(third, "PAID accept cook").play(first, "PAID reject")
	children := s.play(second, "CANCELLED:sibling_failed").play(third, "CANCELLED:sibling_failed").validOrder(t).Children
	if own := children[1]; own.Ending != ByRestaurant || own.Restaurant.Total() != 0 {
		t.Errorf("its own child ended as %q, and earned %+v", own.Ending, own.Restaurant)
	}
	if other := children[2]; other.Ending != ByPlatform || other.Restaurant.Total() != 800 {
		t.Errorf("the other restaurant's child ended as %q, and earned %+v", other.Ending, other.Restaurant)
	}
}

func TestOnlyWhatTheProviderCannotMoveMayBeWaived(t *testing.T) {
	for name, test := range map[string]struct {
		refund, step, want int64
	}{
		"an ordinary amount":            {refund: 100, step: 1, want: 0},
		"an amount below the minimum":   {refund: 2590, step: 1, want: 49},
		"a currency that moves in tens": {refund: 100, step: 10, want: 18},
	} {
		o := oneThali().play(first, toTheDoor+"deliver").refund(test.refund, "").validOrder(t)
		payer := o.Payers(Terms{Minimum: 50, Step: test.step})[0]
		if payer.MayBeWaived != test.want || payer.Accepts(payer.Owes+1) {
			t.Errorf("%s: got %+v", name, payer)
		}
	}
}
