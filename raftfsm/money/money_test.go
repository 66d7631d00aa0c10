package money

import (
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tiffin/raftfsm/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

var amounts = rapid.Int64Range(0, Max)

func floorOf(a, b, divisor int64) int64 {
	product := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
	return product.Quo(product, big.NewInt(divisor)).Int64()
}

func TestSpread(t *testing.T) {
	for _, c := range []struct {
		name          string
		amount        int64
		weights, want []int64
	}{
		{"one child", 7, []int64{3}, []int64{7}},
		{"exact", 100, []int64{1, 3}, []int64{25, 75}},
		{"remainder to the largest", 10, []int64{2, 3, 2}, []int64{2, 6, 2}},
		{"remainder to the first of equals", 101, []int64{5, 5, 5}, []int64{35, 33, 33}},
		{"all free", 5, []int64{0, 0}, []int64{3, 2}},
		{"one free", 5, []int64{0, 9}, []int64{0, 5}},
		{"beyond 64 bits", Max, []int64{Max - 1, 1}, []int64{Max - 1, 1}},
	} {
		if got := Spread(c.amount, c.weights); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestSpreadIsProportionalAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount, weights := amounts.Draw(t, "amount"), rapid.SliceOfN(amounts, 1, 20).Draw(t, "weights")
		var sum int64
		for _, weight := range weights {
			sum += weight
		}
		want, left := make([]int64, len(weights)), amount
		for i, weight := range weights {
			want[i] = amount / int64(len(weights))
			if sum > 0 {
				want[i] = floorOf(amount, weight, sum)
			}
			left -= want[i]
		}
		want[slices.Index(weights, slices.Max(weights))] += left
		if got := Spread(amount, weights); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTax(t *testing.T) {
	for _, c := range []struct {
		amount, rate int64
		included     bool
		want         int64
	}{
		{1000, 50_000, false, 50},
		{9, 50_000, false, 0},
		{10, 50_000, false, 1},
		{50, 50_000, false, 3},
		{1050, 50_000, true, 50},
		{3, 200_000, true, 1},
		{2, 200_000, true, 0},
		{20_000, 88_750, false, 1775},
		{21_775, 88_750, true, 1775},
		{999, 0, true, 0},
		{Max, 1_000_000, false, Max},
		{Max, 1_000_000, true, Max/2 + 1},
	} {
		if got := Tax(c.amount, c.rate, c.included); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestTaxRoundsHalfUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount, rate := amounts.Draw(t, "amount"), rapid.Int64Range(0, 1_000_000).Draw(t, "rate")
		for included, divisor := range map[bool]int64{false: 1_000_000, true: 1_000_000 + rate} {
			exact := new(big.Rat).Mul(big.NewRat(amount, 1), big.NewRat(rate, divisor))
			exact.Add(exact, big.NewRat(1, 2))
			want := new(big.Int).Quo(exact.Num(), exact.Denom()).Int64()
			if got := Tax(amount, rate, included); got != want {
				t.Fatalf("included %t: got %d, want %d", included, got, want)
			}
		}
	})
}

func TestPercent(t *testing.T) {
	for _, c := range [][3]int64{{999, 50, 499}, {1, 99, 0}, {7, 0, 0}, {Max, 100, Max}} {
		if got := Percent(c[0], c[1]); got != c[2] {
			t.Errorf("%d%% of %d: got %d, want %d", c[1], c[0], got, c[2])
		}
	}
}

func TestPercentRoundsDown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount, percent := amounts.Draw(t, "amount"), rapid.Int64Range(0, 100).Draw(t, "percent")
		if got, want := Percent(amount, percent), floorOf(amount, percent, 100); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
