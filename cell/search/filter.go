package search

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// filter is what an item needs, beside its name, to be offered.
type filter struct {
	labels labels
	at     logtime.Time // it must not be sold out at this time
}

// labels has a bit for each diet that an item suits, and then one for each allergen that it is stated to be free of.
type labels uint32

// unknownLabel is one that no item has, so that a word which the catalogue lacks lets nothing through.
const unknownLabel labels = 1 << 31

func labelsOf(item *catalog.Item) (has labels) {
	for i, diet := range catalog.Diets {
		if item.Suits(diet) {
			has |= 1 << i
		}
	}
	for i := range catalog.Allergens {
		if item.IsFreeOf(catalog.Allergens[i : i+1]) {
			has |= 1 << (len(catalog.Diets) + i)
		}
	}
	return has
}

func labelsFor(diets, avoid []string) labels {
	return labelsAmong(diets, catalog.Diets, 0) | labelsAmong(avoid, catalog.Allergens, len(catalog.Diets))
}

func labelsAmong(words, known []string, firstBit int) (needed labels) {
	for _, word := range words {
		i := slices.Index(known, word)
		if i < 0 {
			return unknownLabel
		}
		needed |= 1 << (firstBit + i)
	}
	return needed
}
