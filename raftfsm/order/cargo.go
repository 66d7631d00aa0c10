package order

import (
	"slices"
	"strings"

	"tiffin/raftfsm/rules"
)

// Load is the room that a part takes in a courier's bag.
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

// Cargo is the load of several parts together in one courier's bag.
type Cargo struct {
	parts, units, grams int64
	sides               sides
}

// CargoOf is the cargo of a single part.
func CargoOf(load Load, limits *rules.Rules) Cargo {
	return Cargo{parts: 1, units: load.Units, grams: load.Grams, sides: sidesOf(load.Tags, limits.KeepApart)}
}

// With returns the two cargoes together, and whether they fit a courier who carries at most capacity parts.
// A single part always fits.
func (c Cargo) With(more Cargo, capacity int64, limits *rules.Rules) (all Cargo, fits bool) {
	all = Cargo{
		parts: c.parts + more.parts,
		units: c.units + more.units,
		grams: c.grams + more.grams,
		sides: c.sides | more.sides,
	}
	if all.parts == 1 {
		return all, true
	}
	withinLimits := all.parts <= capacity && all.units <= limits.MaxItemsPerChild && all.grams <= limits.MaxGramsPerChild
	return all, withinLimits && !c.sides.clashes(more.sides)
}
