package order

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// bag is the lines that will be one child.
type bag struct {
	menuLines    []menuLine
	units, grams int64
	sides        sides
}

// sides has two bits for each keepApart pair: one for its first tag, one for its second.
type sides uint64

func sidesOf(tags []string, keepApart [][]string) sides {
	var found sides
	for i, pair := range keepApart {
		for side, tag := range pair {
			if slices.ContainsFunc(tags, func(have string) bool { return strings.EqualFold(have, tag) }) {
				found |= 1 << (2*i + side)
			}
		}
	}
	return found
}

// clashes tells whether one side of any pair is in s while the opposite side is in other.
func (s sides) clashes(other sides) bool {
	const firsts = 0x5555_5555_5555_5555
	opposites := (s&firsts)<<1 | (s>>1)&firsts
	return opposites&other != 0
}

// split packs sorted lines into bags, restaurant by restaurant.
func split(sorted []menuLine, limits *rules.Rules) ([]*bag, error) {
	var bags []*bag
	for len(sorted) > 0 {
		n := 0
		for ; n < len(sorted) && sorted[n].seller == sorted[0].seller; n++ {
			if item := sorted[n].item; item.Grams > limits.MaxGramsPerChild {
				return nil, refusal.New(refusal.TooManyChildren,
					"items: one %s weighs %d g, and a courier carries at most %d g", item.ID, item.Grams, limits.MaxGramsPerChild)
			}
		}
		bags = append(bags, packRestaurant(sorted[:n], limits)...)
		if int64(len(bags)) > limits.MaxChildren {
			return nil, refusal.New(refusal.TooManyChildren,
				"items: the cart needs more than %d deliveries of at most %d items and %d g each",
				limits.MaxChildren, limits.MaxItemsPerChild, limits.MaxGramsPerChild)
		}
		sorted = sorted[n:]
	}
	return bags, nil
}

// packRestaurant keeps each line whole, unless dividing lines saves a delivery.
func packRestaurant(sorted []menuLine, limits *rules.Rules) []*bag {
	// The hardest to place go first: what must be kept apart, then what is heavy.
	menuLines := slices.Clone(sorted)
	slices.SortStableFunc(menuLines, func(a, b menuLine) int {
		return cmp.Or(
			cmp.Compare(sidesOf(b.item.Tags, limits.KeepApart), sidesOf(a.item.Tags, limits.KeepApart)),
			cmp.Compare(b.item.Grams, a.item.Grams),
		)
	})
	bags := firstFit(menuLines, limits, true)
	if len(bags) > 1 {
		if filled := firstFit(menuLines, limits, false); len(filled) < len(bags) {
			bags = filled
		}
	}
	for _, bag := range bags {
		slices.SortFunc(bag.menuLines, compareMenuLines)
	}
	return bags
}

// firstFit puts each line in the first bags that have room for it. With keepWhole, it divides a line only
// if even an empty bag is too small. It stops as soon as it has more bags than an order may have.
func firstFit(menuLines []menuLine, limits *rules.Rules, keepWhole bool) []*bag {
	var bags []*bag
	for _, rest := range menuLines {
		tags := sidesOf(rest.item.Tags, limits.KeepApart)
		for i := 0; rest.Quantity > 0; i++ {
			if i == len(bags) {
				bags = append(bags, &bag{})
				if int64(len(bags)) > limits.MaxChildren {
					return bags
				}
			}
			into := bags[i]
			units := min(rest.Quantity, into.room(rest.item.Grams, limits))
			wouldDivide := units < rest.Quantity && into.units > 0
			if units == 0 || into.sides.clashes(tags) || keepWhole && wouldDivide {
				continue
			}
			share := rest
			share.Quantity = units
			rest.Quantity -= units
			if into.menuLines == nil && i == 0 { // the first bag usually takes every line
				into.menuLines = make([]menuLine, 0, len(menuLines))
			}
			into.menuLines = append(into.menuLines, share)
			into.units += units
			into.grams += units * rest.item.Grams
			into.sides |= tags
		}
	}
	return bags
}

// room is how many more units of a weight fit.
func (b *bag) room(grams int64, limits *rules.Rules) int64 {
	units := limits.MaxItemsPerChild - b.units
	if grams > 0 {
		units = min(units, (limits.MaxGramsPerChild-b.grams)/grams)
	}
	return units
}
