package main

import (
	"maps"

	"tiffin/raftfsm/money"
)

// note is what a Go type cannot say of a schema or of one of its fields.
type note struct {
	about string
	among *enum // of the field or, in a list, of its elements

	least, most       *int64
	longest           int // in characters
	fewest, mostItems int

	nullable  bool // in a request, null counts as absent
	neverNull bool // it is a pointer only so that its absence shows
}

// notes are by a Go type's name, or by that and a field's name in JSON. A field goes by the type that declares it.
var notes = merged(sharedNotes, catalogueNotes, orderNotes, eventNotes, courierNotes, moneyNotes, cityNotes, ruleNotes)

func merged(tables ...map[string]note) map[string]note {
	all := map[string]note{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

func says(about string) note { return note{about: about} }

func oneOf(set *enum) note { return note{among: set} }

func text(longest int, about string) note { return note{about: about, longest: longest} }

func ranging(least, most int64, about string) note {
	return note{about: about, least: &least, most: &most}
}

func amount(about string) note { return ranging(0, money.Max, about) }

func (n note) given() note {
	n.neverNull = true
	return n
}

var sharedNotes = map[string]note{
	"Location":     says("A place, in degrees."),
	"Location.lat": ranging(-90, 90, ""),
	"Location.lng": ranging(-180, 180, ""),
	"Point":        says("A place, in degrees."),
	"Point.lat":    ranging(-90, 90, "").given(),
	"Point.lng":    ranging(-180, 180, "").given(),

	"Problem":            says("A refusal, as RFC 9457 has it."),
	"Problem.code":       oneOf(problemCodes),
	"Problem.detail":     says("The field and the cause, in English."),
	"Problem.orderId":    says("With `quote_used`."),
	"Problem.menus":      says("With `stale_menu`: the current menus. Once they pass 1 MiB, the rest come without their items."),
	"Problem.overloaded": says("With `unavailable`: the request was shed, and trying again at once would not help."),
}
