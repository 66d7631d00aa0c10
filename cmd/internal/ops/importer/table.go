package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	maxTitleLines  = 50
	maxHeaderBytes = 64 << 10
	separators     = ",;\t|"
)

// header says where a file's table starts and how it is laid out.
type header struct {
	line      int
	separator rune
	titles    []string
	columns   []column
	missing   []string // the required fields that it lacks
}

func readTable(text []byte, s *schema) ([]*row, error) {
	head, body := findHeader(text, s)
	switch {
	case len(head.missing) == len(s.required):
		return nil, fmt.Errorf("there is no header with the columns %s, nor does the file start as JSON does", strings.Join(s.required, ", "))
	case len(head.missing) > 0:
		return nil, fmt.Errorf("line %d: the header has no column %q, only %.40q", head.line, head.missing[0], head.titles)
	}
	for i, c := range head.columns {
		first := slices.IndexFunc(head.columns, func(other column) bool { return other.field == c.field })
		if c.field == "" {
			s.ignore(head.titles[i])
		} else if first < i {
			return nil, fmt.Errorf("line %d: the columns %q and %q both give the %s; rename one",
				head.line, head.titles[first], head.titles[i], c.field)
		}
	}
	return head.rowsOf(body)
}

// findHeader returns the line that has the most of the required fields, and the text below it.
func findHeader(text []byte, s *schema) (best header, body []byte) {
	best.missing = s.required
	for number := 1; number <= maxTitleLines+1 && len(best.missing) > 0; number++ {
		for _, separator := range separators {
			reader := newReader(text[:min(len(text), maxHeaderBytes)], separator)
			titles, err := reader.Read()
			if err != nil || text[0] == '\n' {
				continue
			}
			end := int(reader.InputOffset())
			h := header{line: number + lineAt(text, end-1) - 1, separator: separator, titles: trimmed(titles), missing: slices.Clone(s.required)}
			for _, title := range h.titles {
				c := s.columnOf(title)
				h.columns = append(h.columns, c)
				h.missing = slices.DeleteFunc(h.missing, func(field string) bool { return field == c.field })
			}
			if len(h.missing) < len(best.missing) {
				best, body = h, text[end:]
			}
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return best, body
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// With tabs, trimming would swallow empty cells.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (h *header) rowsOf(body []byte) ([]*row, error) {
	var rows []*row
	reader := newReader(body, h.separator)
	for len(rows) <= maxRows {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		var line int
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			line = malformed.StartLine
			cells, err = h.withLooseQuotes(body[start:reader.InputOffset()], malformed)
		} else {
			line, _ = reader.FieldPos(0)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", h.line+line, err)
		}
		cells = trimmed(cells)
		if len(cells) > 0 && !slices.Equal(cells, h.titles) {
			rows = append(rows, h.rowOf(h.line+line, cells))
		}
	}
	return nil, errTooManyRows
}

// withLooseQuotes reads a line with a bare quotation mark, such as `12" pizza,9`. The whole file is not read
// this way, because a quotation mark left open would then silently swallow the rows below it.
func (h *header) withLooseQuotes(record []byte, malformed *csv.ParseError) ([]string, error) {
	if !errors.Is(malformed, csv.ErrBareQuote) {
		return nil, errors.New(`a cell that starts with " must end with one, and double any inside it`)
	}
	reader := newReader(record, h.separator)
	reader.LazyQuotes = true
	return reader.Read()
}

func (h *header) rowOf(line int, cells []string) *row {
	r := newRow("line", line)
	if len(cells) > len(h.columns) {
		r.fail("the row has %d cells and the header only %d; put a cell that holds %q in double quotes", len(cells), len(h.columns), h.separator)
	}
	for i, c := range h.columns[:min(len(cells), len(h.columns))] {
		if c.field != "" {
			r.set(c.field, cell{text: cells[i], unit: c.unit})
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
