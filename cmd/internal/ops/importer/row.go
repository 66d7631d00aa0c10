package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// row is a line of a table or an object of a JSON list. It keeps its first failure.
type row struct {
	place string          // such as "line 7"
	cells map[string]cell // by field; none is empty
	cause string          // why the row is bad, or "" if it is good

	series  []seriesCell          // none is empty
	groups  []catalog.OptionGroup // the options that an export gives outside the row's own cell
	leftOut string                // why the row is not for sale, or "" if it is
	notices []string              // what is loaded otherwise than the row has it
}

// seriesCell is a cell in one of several like columns.
type seriesCell struct{ series, label, text string }

type cell struct {
	text string
	unit string        // from the column's title
	kind jsontext.Kind // of a JSON value, and otherwise 0
}

func newRow(noun string, number int) *row {
	return &row{place: fmt.Sprintf("%s %d", noun, number), cells: map[string]cell{}}
}

func (r *row) set(field string, c cell) {
	c.text = norm.NFC.String(strings.TrimSpace(c.text))
	if earlier, twice := r.cells[field]; twice && c.text != "" && c.text != earlier.text {
		r.fail("%s: is given twice, as %.40q and %.40q", field, earlier.text, c.text)
	} else if c.text != "" {
		r.cells[field] = c
	}
}

// setMembers fills the row from a JSON object.
func (r *row) setMembers(object jsontext.Value, s *schema) {
	var members map[string]jsontext.Value
	if len(object) > 0 && json.Unmarshal(object, &members) != nil {
		r.fail("must be an object, not %.40s", object)
	}
	for _, title := range slices.Sorted(maps.Keys(members)) {
		column := s.columnOf(title, nil)
		s.record(title, column)
		if column.field != "" {
			r.set(column.field, cellOf(members[title], column.unit))
		}
	}
}

func cellOf(value jsontext.Value, unit string) cell {
	c := cell{unit: unit, kind: value.Kind()}
	if json.Unmarshal(value, &c.text) != nil {
		c.text = string(value)
	}
	return c
}

// replace gives a field another value, or none.
func (r *row) replace(field, text string) {
	delete(r.cells, field)
	r.set(field, cell{text: text})
}

// inherit takes from another row the fields that this one lacks.
func (r *row) inherit(from *row, fields ...string) {
	for _, field := range fields {
		if !r.has(field) {
			r.set(field, from.cells[field])
		}
	}
}

func (r *row) cellsOf(series string) []seriesCell {
	return slices.DeleteFunc(slices.Clone(r.series), func(c seriesCell) bool { return c.series != series })
}

func (r *row) seriesText(series, label string) string {
	for _, c := range r.series {
		if c.series == series && c.label == label {
			return c.text
		}
	}
	return ""
}

func (r *row) has(field string) bool { return r.cells[field].text != "" }

func (r *row) text(field string) string {
	c := r.cells[field]
	if c.kind == '{' || c.kind == '[' {
		r.fail("%s: must be text, not %.40s", field, c.text)
	}
	return c.text
}

// label returns a field's text on one line, with single spaces.
func (r *row) label(field string) string { return oneLine(r.text(field)) }

// whole returns a field as a whole number, or 0 if its cell is empty.
func (r *row) whole(field string, units ...string) int64 {
	value, err := r.cells[field].scaled(0, units...)
	r.check(field, err)
	return value
}

func (r *row) fail(format string, args ...any) {
	if r.cause == "" {
		r.cause = fmt.Sprintf(format, args...)
	}
}

func (r *row) leaveOut(reason string) { r.leftOut = cmp.Or(r.leftOut, reason) }

func (r *row) notice(format string, args ...any) {
	r.notices = append(r.notices, fmt.Sprintf(format, args...))
}

func (r *row) check(field string, err error) {
	if err != nil {
		r.fail("%s: %s", field, causeOf(err))
	}
}

// fullName tells a variation from the others of its product, as in "Honey Cake (Slice)".
func (r *row) fullName() string {
	if r.has("name") && r.has("variation") {
		return r.label("name") + " (" + r.label("variation") + ")"
	}
	return r.label("name")
}

func (r *row) note(cause string) Note {
	return Note{Where: r.place, Name: fmt.Sprintf("%.80s", r.fullName()), Cause: cause}
}

// causeOf returns an error's text without the codes that are meant for programs.
func causeOf(err error) string {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused.Detail
	}
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem.Detail
	}
	return err.Error()
}
