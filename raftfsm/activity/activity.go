// Package activity has the entries of a city's trail, which says who changed what outside orders.
//
// An entry holds plain values and stored records, never JSON, so that every release stores the same bytes for it.
// The API puts it into words when it is read.
package activity

import (
	"bytes"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

//go:generate go tool msgp -io=false -tests=false -o codec_gen.go
//msgp:replace logtime.Time with:int64

// Entry is one change.
type Entry struct {
	At      logtime.Time `msg:"1"`
	Actor   order.Actor  `msg:"2"`
	Action  string       `msg:"3"`
	Subject string       `msg:"4"`
	Before  Values       `msg:"5"`
	After   Values       `msg:"6"`
}

// Counter is the stored form of an entry's number, or of a count of entries.
type Counter uint64

// Values is what an entry's subject was like on one side of the change. It is empty if the subject did not exist.
type Values struct {
	Fields       []Field          `msg:"1,omitempty"`
	RulesVersion int              `msg:"2,omitempty"`
	Profile      *catalog.Profile `msg:"3,omitempty"` // without its zone, which may be huge
	Coupon       *catalog.Coupon  `msg:"4,omitempty"`
	Items        []Item           `msg:"5,omitempty"` // the first few that a new menu has changed
	PayoutRunID  uint64           `msg:"6,omitempty"`
}

// Item is an item of a menu, in brief.
type Item struct {
	ID    string `json:"id" msg:"1"`
	Name  string `json:"name" msg:"2"`
	Price int64  `json:"price" msg:"3"`
}

// Of returns values that have only fields.
func Of(fields ...Field) Values { return Values{Fields: fields} }

// Equal tells whether both would be stored alike.
func (v *Values) Equal(other *Values) bool {
	one, _ := v.MarshalMsg(nil)
	two, _ := other.MarshalMsg(nil)
	return bytes.Equal(one, two)
}

// Kind is the type of a field's value. The numbers are stored: only append.
type Kind uint8

const (
	kindNumber Kind = iota
	kindText
	kindBool
	kindTime
	kindList
)

// Field is one value, under the name that the API gives it.
type Field struct {
	Name   string   `msg:"1"`
	Kind   Kind     `msg:"2,omitempty"`
	Number int64    `msg:"3,omitempty"`
	Text   string   `msg:"4,omitempty"`
	List   []string `msg:"5,omitempty"`
}

// Number returns a field with a count, an amount or a version.
func Number[N ~int | ~int64 | ~uint64](name string, value N) Field {
	return Field{Name: name, Number: int64(value)}
}

// Text returns a field with some text. It must not be a secret, or anything that somebody wrote about a customer.
func Text(name, value string) Field { return Field{Name: name, Kind: kindText, Text: value} }

// List returns a field with some names.
func List(name string, values []string) Field {
	return Field{Name: name, Kind: kindList, List: slices.Clone(values)}
}

// Time returns a field with a time, or with 0 for none.
func Time(name string, value logtime.Time) Field {
	return Field{Name: name, Kind: kindTime, Number: int64(value)}
}

// Bool returns a field that is true or false.
func Bool(name string, value bool) Field {
	field := Field{Name: name, Kind: kindBool}
	if value {
		field.Number = 1
	}
	return field
}

// Value returns the field's value. It is nil for an empty text, list or time.
func (f *Field) Value() any {
	switch {
	case f.Kind == kindNumber:
		return f.Number
	case f.Kind == kindBool:
		return f.Number != 0
	case f.Kind == kindTime && f.Number != 0:
		return logtime.Time(f.Number)
	case f.Text != "":
		return f.Text
	case len(f.List) > 0:
		return f.List
	default:
		return nil
	}
}
