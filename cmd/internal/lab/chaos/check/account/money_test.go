package account

import (
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
)

// The amounts are those of "Prices" in docs/money.md.
func TestCommissionIsOnWhatTheRestaurantSellsFor(t *testing.T) {
	for coupon, want := range map[string]int64{"": 300, "OWN": 150, "PLATFORM": 330} {
		s := oneThali()
		s.log.Setup.Rules.PricesIncludeTax = true
		s.log.Setup.Rules.CommissionBasisPoints = 3000
		s.log.Setup.Menus[dosa]["thali"] = history.Dish{Price: 1200, TaxBasisPoints: 2000}
		s.log.Setup.Coupons = map[string]history.Coupon{"OWN": {Amount: 600, RestaurantID: dosa}, "PLATFORM": {Amount: 600}}
		s.purchase.Coupon = coupon
		if got := s.play(first, toTheDoor+"deliver").validOrder(t).Children[0].Restaurant.Commission; got != -want {
			t.Errorf("with the coupon %q the commission is %d, want %d", coupon, -got, want)
		}
	}
}

func TestAnOrderKeepsTheTermsOfTheVersionThatPricedIt(t *testing.T) {
	type terms struct{ nearFee, farFee, commission int64 }
	version1, version2 := terms{945, 105, -1800}, terms{270, 645, -1700}
	for name, test := range map[string]struct {
		upgrade history.Upgrade
		fits    bool
		want    terms
	}{
		"after the upgrade":             {history.Upgrade{}, false, version2},
		"before it":                     {history.Upgrade{OldUntil: history.Never, NewFrom: history.Never}, true, version1},
		"during it, if the new fit":     {history.Upgrade{NewFrom: history.Never}, true, version2},
		"during it, if they do not fit": {history.Upgrade{NewFrom: history.Never}, false, version1},
	} {
		s := newScenario().pack(dosa, Line{"tea", 9, 1}).pack(wok, Line{"tea", 1, 1})
		s.log.Setup.Rules.DeliveryFeePerKm = 100
		s.log.Setup.Meters = map[string]int64{wok: 4000}
		s.log.Upgrade = test.upgrade
		s.options.Fits = func(*Order) bool { return test.fits }
		s.facts.Contents[1].SurgePercent = 50
		s.purchase.Coupon = "DOSA"
		children := s.play(first, toTheDoor+"deliver").validOrder(t).Children
		if got := (terms{children[0].Price.Fee, children[1].Price.Fee, children[0].Restaurant.Commission}); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestATaxRateMayHaveThreeDecimals(t *testing.T) {
	s := oneThali()
	s.log.Setup.Menus[dosa]["thali"] = history.Dish{Price: 20_000, TaxPartsPerMillion: 88_750}
	if got := s.validOrder(t).Children[0].Price.Tax; got != 1775 {
		t.Errorf("got %d", got)
	}
}

func TestAChargedRefundUndoesAtMostTheSale(t *testing.T) {
	for refund, want := range map[int64]struct{ earned, taxUndone int64 }{420: {1360, 20}, 2600: {0, 100}} {
		s := oneThali().play(first, toTheDoor+"deliver").refund(refund, "")
		s.lastCall(history.Refund).ChargeTo = "restaurant"
		child := s.validOrder(t).Children[0]
		if child.Restaurant.Total() != want.earned || child.TaxUndone != want.taxUndone {
			t.Errorf("after a refund of %d the restaurant has %s, with %d of tax undone", refund, child.Restaurant, child.TaxUndone)
		}
	}
}

func TestWhatACashCustomerPaysAndOwes(t *testing.T) {
	for name, test := range map[string]struct {
		play func(*scenario)
		want Payer
	}{
		"a refund before collection lowers the cash": {func(s *scenario) {
			s.play(first, "PAID accept").refund(100, "").play(first, fromThere)
		}, Payer{Owes: 2500, Cash: 2500, InDebt: true}},
		"a later one is due to them": {func(s *scenario) {
			s.play(first, toTheDoor).refund(100, "").play(first, "deliver")
		}, Payer{Owes: 2500, Cash: 2600, InDebt: true}},
		"a cancellation leaves a debt": {func(s *scenario) {
			s.play(first, "PAID accept cook cancel")
		}, Payer{Owes: 1050, InDebt: true}},
		"which a card may pay": {func(s *scenario) {
			s.play(first, "PAID accept cook cancel").payDebt(visa)
		}, Payer{Owes: 1050}},
	} {
		s := oneThali()
		s.log.Setup.CashLimit = 2600
		s.purchase.Members[0].Card = history.Cash
		test.play(s)
		test.want.CustomerID = asha
		if got := s.validOrder(t).Payers(Terms{})[0]; got != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// payDebt has the customer offer a card, and the city say that it paid.
func (s *scenario) payDebt(card string) *scenario {
	s.record(history.Call{Actor: customer, Kind: history.PayDebt, Subject: "7", Card: card})
	s.event("DEBT_PAYMENT_STARTED", "", customer, "")
	s.event("DEBT_PAID", "", system, "")
	return s
}
