package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// row is a line of a table or an object of a JSON list. It keeps its first failure.
type row struct {
	place string          // such as "line 7"
	cells map[string]cell // by field; none is empty
	cause string          // why the row is bad, or "" if it is good
}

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
		if column := s.columnOf(title); column.field == "" {
			s.ignore(title)
		} else {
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

func (r *row) has(field string) bool { return r.cells[field].text != "" }

func (r *row) text(field string) string {
	c := r.cells[field]
	if c.kind == '{' || c.kind == '[' {
		r.fail("%s: must be text, not %.40s", field, c.text)
	}
	return c.text
}

// label returns a field's text on one line, with single spaces.
func (r *row) label(field string) string { return strings.Join(strings.Fields(r.text(field)), " ") }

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

func (r *row) check(field string, err error) {
	if err != nil {
		r.fail("%s: %s", field, causeOf(err))
	}
}

func (r *row) note(cause string) Note {
	return Note{Where: r.place, Name: fmt.Sprintf("%.80s", r.label("name")), Cause: cause}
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
