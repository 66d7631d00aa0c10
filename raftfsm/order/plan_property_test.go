package order

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

// shopping is a random cart that always fits, with its menu and rules.
type shopping struct {
	cart   Cart
	menu   catalog.Menu
	rules  rules.Rules
	coupon *catalog.Coupon
}

func drawShopping(t *rapid.T) *shopping {
	s := &shopping{rules: rules.Default()}
	s.rules.MaxChildren = 100
	s.rules.MaxItemsPerChild = rapid.Int64Range(1, 12).Draw(t, "maxItems")
	s.rules.MaxGramsPerChild = rapid.Int64Range(500, 3000).Draw(t, "maxGrams")
	s.rules.DeliveryFee = rapid.Int64Range(0, 1e12).Draw(t, "fee")
	s.rules.PricesIncludeTax = rapid.Bool().Draw(t, "included")
	s.rules.KeepApart = [][]string{{"hot", "frozen"}, {"soap", "hot"}}
	for i := range 5 {
		s.menu.Items = append(s.menu.Items, catalog.Item{
			ID:                 fmt.Sprint("item", i),
			Price:              rapid.Int64Range(0, 1e12).Draw(t, "price"),
			TaxPartsPerMillion: rapid.Int64Range(0, 1_000_000).Draw(t, "tax"),
			Grams:              rapid.Int64Range(0, 500).Draw(t, "grams"),
			Tags:               rapid.SampledFrom([][]string{nil, {"hot"}, {"frozen"}, {"soap"}, {"soap", "frozen"}}).Draw(t, "tags"),
			Options:            []catalog.OptionGroup{extras},
		})
	}
	s.cart.Tip = rapid.Int64Range(0, 1e12).Draw(t, "tip")
	s.cart.Lines = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) CartLine {
		return CartLine{
			RestaurantID: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "restaurant"),
			ItemID:       rapid.SampledFrom(s.menu.Items).Draw(t, "item").ID,
			Quantity:     rapid.Int64Range(1, 10).Draw(t, "quantity"),
			Note:         rapid.SampledFrom([]string{"", "crisp"}).Draw(t, "note"),
			Options:      rapid.SampledFrom([][]Selection{nil, {choose("extras")}, {choose("extras", "onion", "ghee")}}).Draw(t, "options"),
		}
	}), 1, 10).Draw(t, "lines")
	return s
}

func (s *shopping) plan(t *rapid.T) Plan {
	plan, err := NewPlan(&s.cart, sellersOf(&s.cart, s.menu.Items), s.coupon, &s.rules)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTheSplitKeepsEveryUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShopping(t)
		asked, packed := map[string]int64{}, map[string]int64{}
		for _, line := range s.cart.Lines {
			asked[fmt.Sprint(line.RestaurantID, line.ItemID, line.Note, canonical(line.Options))] += line.Quantity
		}
		for _, part := range s.plan(t).Parts {
			for _, line := range part.Lines {
				packed[fmt.Sprint(part.RestaurantID, line.ItemID, line.Note, line.Options)] += line.Quantity
			}
		}
		if !maps.Equal(asked, packed) {
			t.Fatalf("asked for %v, packed %v", asked, packed)
		}
	})
}

func TestChildrenAreInOrderAndWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShopping(t)
		parts := s.plan(t).Parts
		if !slices.IsSortedFunc(parts, func(a, b Part) int { return strings.Compare(a.RestaurantID, b.RestaurantID) }) {
			t.Fatalf("out of order: %+v", parts)
		}
		for _, part := range parts {
			var units, grams int64
			var tags []string
			for _, line := range part.Lines {
				item := s.menu.Item(line.ItemID)
				units += line.Quantity
				grams += line.Quantity * item.Grams
				tags = append(tags, item.Tags...)
			}
			mixed := slices.ContainsFunc(s.rules.KeepApart, func(pair []string) bool {
				return slices.Contains(tags, pair[0]) && slices.Contains(tags, pair[1])
			})
			if units == 0 || units > s.rules.MaxItemsPerChild || grams > s.rules.MaxGramsPerChild || mixed {
				t.Fatalf("a child has %d units, %d g and the tags %v", units, grams, tags)
			}
		}
	})
}

func TestTheOrderOfLinesChangesNeitherPlanNorHash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShopping(t)
		first := s.plan(t)
		s.cart.Lines = rapid.Permutation(s.cart.Lines).Draw(t, "shuffled")
		if second := s.plan(t); !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v became %+v", first, second)
		}
		s.cart.Lines[0].Quantity++
		if s.plan(t).Hash == first.Hash {
			t.Fatal("another cart has the same hash")
		}
	})
}

func TestTheParentsSumsAreItsChildrens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShopping(t)
		plan, want := s.plan(t), money.Sums{Fee: s.rules.DeliveryFee, Tip: s.cart.Tip}
		for _, part := range plan.Parts {
			own := money.Sums{Fee: part.Sums.Fee, Tip: part.Sums.Tip}
			for _, line := range part.Lines {
				item := s.menu.Item(line.ItemID)
				amount := (item.Price + 20*int64(len(line.Options))) * line.Quantity
				own.Subtotal += amount
				own.Tax += money.Tax(amount, item.TaxPartsPerMillion, s.rules.PricesIncludeTax)
			}
			own.Total = own.Subtotal + own.Fee + own.Tip
			if !s.rules.PricesIncludeTax {
				own.Total += own.Tax
			}
			if part.Sums != own {
				t.Fatalf("a child has %+v, want %+v", part.Sums, own)
			}
			want.Subtotal += own.Subtotal
			want.Tax += own.Tax
			want.Total += own.Total
		}
		if plan.Sums() != want {
			t.Fatalf("the parent has %+v, want %+v", plan.Sums(), want)
		}
	})
}

func TestACouponIsSpreadExactlyOverWhatItCovers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShopping(t)
		s.coupon = &catalog.Coupon{RestaurantID: rapid.SampledFrom([]string{"", "a"}).Draw(t, "only at")}
		if rapid.Bool().Draw(t, "percent") {
			s.coupon.Percent = rapid.Int64Range(1, 100).Draw(t, "off")
		} else {
			s.coupon.Amount = rapid.Int64Range(1, 1e13).Draw(t, "off")
		}
		plan := s.plan(t)
		var covered int64
		for _, part := range plan.Parts {
			var discount, tax int64
			for _, line := range part.Lines {
				left := line.UnitPrice*line.Quantity - line.Discount
				wantTax := money.Tax(left, s.menu.Item(line.ItemID).TaxPartsPerMillion, s.rules.PricesIncludeTax)
				if line.Discount < 0 || left < 0 || line.Tax != wantTax {
					t.Fatalf("a line has %+v", line)
				}
				discount += line.Discount
				tax += line.Tax
			}
			applies := s.coupon.RestaurantID == "" || s.coupon.RestaurantID == part.RestaurantID
			if discount != part.Sums.Discount || tax != part.Sums.Tax || !applies && discount != 0 || part.Sums.Total < 0 {
				t.Fatalf("the lines have %d off and %d tax, and their child %+v", discount, tax, part.Sums)
			}
			if applies {
				covered += part.Sums.Subtotal
			}
		}
		if got, want := plan.Sums().Discount, min(s.coupon.Amount+covered*s.coupon.Percent/100, covered); got != want {
			t.Fatalf("%+v takes %d off %d, want %d", s.coupon, got, covered, want)
		}
	})
}
