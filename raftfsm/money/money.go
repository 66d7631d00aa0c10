// Package money is exact arithmetic on amounts in a currency's minor unit.
package money

import (
	"cmp"
	"math/bits"
	"slices"
)

//go:generate go tool msgp -io=false -tests=false -o codec_gen.go

// Max is the largest price or total. It is below 2^53, so JavaScript reads every
// amount exactly, and thousands of such amounts add up without overflow.
const Max = 999_999_999_999_999

const (
	wholeBasisPoints     = 10_000
	wholePartsPerMillion = 1_000_000
)

// Sums is the price of an order or of one of its children.
type Sums struct {
	Subtotal int64 `json:"subtotal" msg:"1,omitempty"`
	Discount int64 `json:"discount" msg:"2,omitempty"`
	Tax      int64 `json:"tax" msg:"3,omitempty"`
	Fee      int64 `json:"fee" msg:"4,omitempty"`
	Tip      int64 `json:"tip" msg:"5,omitempty"`
	// The total is subtotal − discount + tax + fee + tip. The tax is not added if the city's prices include it.
	Total int64 `json:"total" msg:"6,omitempty"`
}

// Plus adds two prices field by field.
func (s Sums) Plus(other Sums) Sums {
	return Sums{
		Subtotal: s.Subtotal + other.Subtotal,
		Discount: s.Discount + other.Discount,
		Tax:      s.Tax + other.Tax,
		Fee:      s.Fee + other.Fee,
		Tip:      s.Tip + other.Tip,
		Total:    s.Total + other.Total,
	}
}

// Totalled returns the sums with their total worked out.
func (s Sums) Totalled(pricesIncludeTax bool) Sums {
	s.Total = s.Subtotal - s.Discount + s.Fee + s.Tip
	if !pricesIncludeTax {
		s.Total += s.Tax
	}
	return s
}

// Food is the total without fee and tip.
func (s Sums) Food() int64 { return s.Total - s.Fee - s.Tip }

// Percent is a share of amount, rounded down.
func Percent(amount, percent int64) int64 {
	share, _ := mulDiv(amount, percent, 100)
	return share
}

// BasisPoints is a share of amount, rounded down.
func BasisPoints(amount, basisPoints int64) int64 {
	share, _ := mulDiv(amount, basisPoints, wholeBasisPoints)
	return share
}

// Tax is the tax on amount, rounded half up. If included, amount already contains it.
func Tax(amount, partsPerMillion int64, included bool) int64 {
	divisor := int64(wholePartsPerMillion)
	if included {
		divisor += partsPerMillion
	}
	tax, remainder := mulDiv(amount, partsPerMillion, divisor)
	if 2*remainder >= divisor {
		tax++
	}
	return tax
}

// Spread divides amount in proportion to weights, or equally if all are 0. Shares are
// rounded down, and the remainder goes to the largest weight, the first on a tie.
func Spread(amount int64, weights []int64) []int64 {
	var sum int64
	largest := 0
	for i, weight := range weights {
		sum += weight
		if weight > weights[largest] {
			largest = i
		}
	}
	shares := make([]int64, len(weights))
	left := amount
	for i, weight := range weights {
		if sum == 0 {
			shares[i] = amount / int64(len(weights))
		} else {
			shares[i], _ = mulDiv(amount, weight, sum)
		}
		left -= shares[i]
	}
	shares[largest] += left
	return shares
}

// SpreadWithin is like Spread, but no share exceeds its weight, so amount must be at most the sum of
// the weights. What the largest weight cannot take moves on to the next largest.
func SpreadWithin(amount int64, weights []int64) []int64 {
	shares := Spread(amount, weights)
	largestFirst := make([]int, len(weights))
	for i := range largestFirst {
		largestFirst[i] = i
	}
	slices.SortStableFunc(largestFirst, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	var excess int64
	for _, i := range largestFirst {
		wanted := shares[i] + excess
		shares[i] = min(wanted, weights[i])
		excess = wanted - shares[i]
	}
	return shares
}

// mulDiv is a × b / divisor through 128 bits, for a, b >= 0 and a quotient that fits.
func mulDiv(a, b, divisor int64) (quotient, remainder int64) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	q, r := bits.Div64(high, low, uint64(divisor))
	return int64(q), int64(r)
}
