package fsmtest

import (
	"bytes"
	"errors"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func oneDosa() order.Cart {
	return order.Cart{Lines: []order.CartLine{{RestaurantID: dosa.ID, ItemID: "masala", Quantity: 1}}}
}

func totalOf(outcome command.Outcome) int64 {
	if outcome.Placed != nil {
		return outcome.Placed.Quote.Plan.Sums().Total
	}
	return outcome.Quote.Plan.Sums().Total
}

func TestAStalePriceLeavesNoReceiptAndIsWorkedOutAgain(t *testing.T) {
	quoting := func(change func(*order.Cart)) func(*script) command.Command {
		cart := oneDosa()
		change(&cart)
		return func(*script) command.Command { return &command.MakeQuote{Cart: cart} }
	}
	placing := func(*script) command.Command { return &command.Place{Cart: new(oneDosa()), MethodID: "card"} }
	quotingGroup := func(s *script) command.Command { return &command.QuoteGroup{ID: s.groups["G"]} }
	for meanwhile, c := range map[string]struct {
		command func(*script) command.Command
		total   int64
	}{
		`rules {"deliveryFee":30}`:   {placing, 1080},
		"reprice dosa 2000":          {placing, 2100},
		"reprice dosa 3000":          {quoting(func(cart *order.Cart) { cart.Lines[0].MenuVersion = 2 }), 3150}, // priced as a refusal
		"coupon OLD amount=200":      {quoting(func(cart *order.Cart) { cart.Coupon = "old" }), 840},
		"coupon NEW amount=400":      {quoting(func(cart *order.Cart) { cart.Coupon = "new" }), 630},
		"items G asha dosa/masala*4": {quotingGroup, 4200},
	} {
		t.Run(meanwhile, func(t *testing.T) {
			s := newScript(t, inMemory)
			s.runAll("coupon OLD amount=100", "group G", "items G asha dosa/masala")
			request := byAsha(c.command(s))
			request.Key = "key"
			request.RequestID = "request"
			early := s.encode(request)
			s.runAll(meanwhile)
			if err := s.commit(early)[0].Err; !errors.Is(err, command.ErrStalePricing) {
				t.Fatalf("the stale price gave %v", err)
			}
			again := s.submit(request)
			must(t, again.Err)
			if got := totalOf(again.Outcome); got != c.total {
				t.Errorf("the total is %d, want %d", got, c.total)
			}
		})
	}
}

func TestAnotherUseOfItsCouponDoesNotMakeAPriceStale(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("coupon TWO amount=100 uses=2")
	cart := oneDosa()
	cart.Coupon = "TWO"
	placing := s.encode(byAsha(&command.Place{Cart: &cart, MethodID: "card"}))
	results := s.commit(placing, placing, placing)
	must(t, errors.Join(results[0].Err, results[1].Err))
	if refused, _ := errors.AsType[*refusal.Error](results[2].Err); refused == nil || refused.Code != refusal.CouponExhausted {
		t.Errorf("the third use gave %v", results[2].Err)
	}
}

func TestACartThatWasSurveyedInVersion1IsPricedAgainInVersion2(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	request := byAsha(&command.MakeQuote{Cart: oneDosa()})
	request.RequestID = "request"
	early := s.encode(request)
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	if err := s.commit(early)[0].Err; !errors.Is(err, command.ErrStalePricing) {
		t.Fatalf("a cart without a price gave %v", err)
	}
	must(t, s.submit(request).Err)
}

func TestARepeatGetsItsFirstAnswerWhateverTheCartCostsNow(t *testing.T) {
	for _, version := range []int{state.Version1, state.Version2} {
		s := newScriptOfVersion(t, inMemory, version)
		cart := oneDosa()
		cart.Lines[0].MenuVersion = 1
		request := byAsha(&command.Place{Cart: &cart, MethodID: "card"})
		request.Key = "key"
		first := s.submit(request)
		must(t, first.Err)
		s.mustSubmit(&command.RaiseVersion{To: state.Version2})
		stale := s.encode(request)
		s.runAll("reprice dosa 2000")
		for _, repeat := range s.commit(stale, s.encode(request)) {
			if repeat.Err != nil || repeat.Outcome.PlacedID != first.Outcome.PlacedID {
				t.Errorf("after version %d, a repeat gave %+v", version, repeat)
			}
		}
		// The lines are left out of the log, but not out of what makes a request the same.
		cart.Lines[0].Quantity = 2
		if refused, _ := errors.AsType[*refusal.Error](s.submit(request).Err); refused == nil || refused.Code != refusal.KeyReused {
			t.Errorf("after version %d, another cart under the same key gave %v", version, refused)
		}
	}
}

func TestTheLogHoldsALineOnce(t *testing.T) {
	c := newCity(t, inMemory)
	cart := oneDosa()
	cart.Lines[0].Note = "no onions"
	for _, cmd := range []command.Command{&command.MakeQuote{Cart: cart}, &command.Place{Cart: &cart}} {
		if n := bytes.Count(c.encode(byAsha(cmd)), []byte("no onions")); n != 1 {
			t.Errorf("%T has its note %d times", cmd, n)
		}
	}
}

func TestAQuoteOfVersion1KeepsItsFeesAndCommission(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	s.runAll(`rules {"pricesIncludeTax":true,"commissionBasisPoints":3000,"deliveryFeePerKm":100}`,
		"tax dosa 200000 price=1200", "distance dosa 0", "distance cafe 4000", "quote old dosa/masala cafe/chai*2")
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.runAll("quote new dosa/masala cafe/chai*2")
	for name, want := range map[string]struct{ fee, commission int64 }{"old": {300, 360}, "new": {0, 300}} {
		before := s.state().Owed(dosa)
		child := name + "-2"
		s.runAll("place "+name, "provider "+name, "accept "+child, "cook "+child, "cancel "+child+" as=support:sam")
		fee := s.state().Order(s.ids[name]).Part(2).Sums.Fee
		if commission := 1200 - (s.state().Owed(dosa) - before); fee != want.fee || commission != want.commission {
			t.Errorf("the %s quote has a fee of %d and a commission of %d, want %+v", name, fee, commission, want)
		}
	}
}

func TestARateFinerThanBasisPointsWaitsForVersion2(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	for rate, allowed := range map[string]bool{"88700": true, "88750": false} {
		request := setTax(s, words{args: []string{"dosa", rate}})
		if err := command.CheckVersionAllows(s.state(), request.Command); allowed != (err == nil) {
			t.Errorf("the rate %s gave %v", rate, err)
		}
	}
}
