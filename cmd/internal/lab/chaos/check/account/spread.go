package account

import "slices"

func sum(amounts []int64) int64 {
	var total int64
	for _, amount := range amounts {
		total += amount
	}
	return total
}

// proportions divides an amount by weights, and rounds each share down.
func proportions(amount int64, weights []int64) []int64 {
	shares := make([]int64, len(weights))
	whole := max(sum(weights), 1)
	for i, weight := range weights {
		shares[i] = amount * weight / whole
	}
	return shares
}

// spread divides an amount by weights. What rounding leaves goes to the largest, or to the first of equals.
func spread(amount int64, weights []int64) []int64 {
	shares := proportions(amount, weights)
	largest := slices.Index(weights, slices.Max(weights))
	shares[largest] += amount - sum(shares)
	return shares
}

// spreadWithin is spread, except that no share passes its weight. What the largest cannot take goes to the next.
// The amount must be no more than the sum of the weights.
func spreadWithin(amount int64, weights []int64) []int64 {
	shares := proportions(amount, weights)
	for range amount - sum(shares) {
		largest := -1
		for i, weight := range weights {
			hasRoom := shares[i] < weight
			if hasRoom && (largest < 0 || weight > weights[largest]) {
				largest = i
			}
		}
		shares[largest]++
	}
	return shares
}
