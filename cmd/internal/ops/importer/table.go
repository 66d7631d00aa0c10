package importer

import (
	"fmt"
	"slices"
	"strings"
)

const maxTitleLines = 50

// table is what a file holds.
type table struct {
	rows    []*row
	export  *export // nil unless the header is that of a known system
	sheets  []sheet // all of a workbook's
	columns []column
	notices []Note // about the file as a whole
}

func (t *table) notice(format string, args ...any) {
	note := Note{Where: "the file", Cause: fmt.Sprintf(format, args...)}
	if !slices.Contains(t.notices, note) {
		t.notices = append(t.notices, note)
	}
}

// header is a row of titles, and what they mean.
type header struct {
	place   string
	titles  []string
	columns []column
	export  *export
	missing []string // the required fields that it lacks
}

func (s *schema) headerOf(place string, titles []string) header {
	h := header{place: place, titles: trimmed(titles), missing: slices.Clone(s.required)}
	h.export = recognise(s.exports, h.titles)
	for _, title := range h.titles {
		c := s.columnOf(title, h.export)
		h.columns = append(h.columns, c)
		h.missing = slices.DeleteFunc(h.missing, func(field string) bool { return field == c.field })
	}
	return h
}

// accept refuses a header that lacks a field or has one twice, and records the columns of any other.
func (s *schema) accept(h header) error {
	const advice = "name your columns with --map FIELD=TITLE"
	switch {
	case len(h.missing) == len(s.required):
		return fmt.Errorf("there is no header with the columns %s; %s", strings.Join(s.required, ", "), advice)
	case len(h.missing) > 0:
		return fmt.Errorf("%s: the header has no column %q, only %.40q; %s", h.place, h.missing[0], h.titles, advice)
	}
	titleOf := map[string]string{}
	for i, c := range h.columns {
		if first, twice := titleOf[c.field]; twice && c.field != "" {
			return fmt.Errorf("%s: the columns %q and %q both give the %s; rename one, or choose with --map", h.place, first, h.titles[i], c.field)
		}
		titleOf[c.field] = h.titles[i]
		s.record(h.titles[i], c)
	}
	return nil
}

// isRow is false for an empty row, and for the header when it is repeated.
func (h *header) isRow(cells []string) bool { return len(cells) > 0 && !slices.Equal(cells, h.titles) }

func (h *header) rowOf(noun string, number int, cells []string) *row {
	r := newRow(noun, number)
	for i, c := range h.columns {
		var text string
		if i < len(cells) {
			text = cells[i]
		}
		if c.field != "" {
			r.set(c.field, cell{text: text, unit: c.unit})
		} else if c.series != "" && text != "" {
			r.series = append(r.series, seriesCell{series: c.series, label: c.label, text: text})
		}
	}
	return r
}

// trimmed drops the space around each cell, and the empty cells at the end.
func trimmed(cells []string) []string {
	for i, text := range cells {
		cells[i] = strings.TrimSpace(text)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
