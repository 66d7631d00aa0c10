package order

import (
	"slices"
	"strings"

	"tiffin/raftfsm/rules"
)

// Load is what a part takes of a courier's bag.
type Load struct {
	Units int64    `msg:"1"`
	Grams int64    `msg:"2,omitempty"`
	Tags  []string `msg:"3,omitempty"` // those that the rules kept apart at the quote
}

func (b *bag) load(keepApart [][]string) Load {
	load := Load{Units: b.units, Grams: b.grams}
	for i, pair := range keepApart {
		for side, tag := range pair {
			if b.sides&(1<<(2*i+side)) != 0 {
				load.Tags = append(load.Tags, strings.ToLower(tag))
			}
		}
	}
	load.Tags = slices.Compact(slices.Sorted(slices.Values(load.Tags)))
	return load
}

//msgp:ignore Cargo

// Cargo is some parts in one courier's bag.
type Cargo struct {
	parts, units, grams int64
	sides               sides
}

// CargoOf is one part.
func CargoOf(load Load, limits *rules.Rules) Cargo {
	return Cargo{parts: 1, units: load.Units, grams: load.Grams, sides: sidesOf(load.Tags, limits.KeepApart)}
}

// With adds more, and tells whether a courier who takes some parts at a time can carry it all. Anybody can carry one.
func (c Cargo) With(more Cargo, capacity int64, limits *rules.Rules) (all Cargo, fits bool) {
	all = Cargo{c.parts + more.parts, c.units + more.units, c.grams + more.grams, c.sides | more.sides}
	return all, all.parts == 1 ||
		all.parts <= capacity && all.units <= limits.MaxItemsPerChild && all.grams <= limits.MaxGramsPerChild && !c.sides.clashes(more.sides)
}
