package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

const (
	maxHeaderBytes = 64 << 10
	separators     = ",;\t|"
)

// csvFile is a header and the text below it.
type csvFile struct {
	header
	headerLine int
	separator  rune
	body       []byte
}

func readCSV(text []byte, s *schema) (*table, error) {
	file := findCSVHeader(text, s)
	if err := s.accept(file.header); err != nil {
		return nil, err
	}
	rows, err := file.rows()
	return &table{rows: rows, export: file.export, columns: file.columns}, err
}

// findCSVHeader looks for the line and the separator that give the most of the required fields.
func findCSVHeader(text []byte, s *schema) (best csvFile) {
	best.missing = s.required
	for number := 1; number <= maxTitleLines+1 && len(best.missing) > 0; number++ {
		for _, separator := range separators {
			reader := newReader(text[:min(len(text), maxHeaderBytes)], separator)
			titles, err := reader.Read()
			if err != nil || text[0] == '\n' {
				continue
			}
			end := int(reader.InputOffset())
			line := number + lineAt(text, end-1) - 1
			h := s.headerOf(fmt.Sprintf("line %d", line), titles)
			if len(h.missing) < len(best.missing) {
				best = csvFile{header: h, headerLine: line, separator: separator, body: text[end:]}
			}
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return best
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// With tabs, trimming would swallow empty cells.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (f *csvFile) rows() ([]*row, error) {
	var rows []*row
	reader := newReader(f.body, f.separator)
	for len(rows) <= maxRows {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		var line int
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			line = malformed.StartLine
			cells, err = f.withLooseQuotes(f.body[start:reader.InputOffset()], malformed)
		} else {
			line, _ = reader.FieldPos(0)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", f.headerLine+line, err)
		}
		cells = trimmed(cells)
		if !f.isRow(cells) {
			continue
		}
		r := f.rowOf("line", f.headerLine+line, cells)
		if len(cells) > len(f.columns) {
			r.fail("the row has %d cells and the header only %d; put a cell that holds %q in double quotes", len(cells), len(f.columns), f.separator)
		}
		rows = append(rows, r)
	}
	return nil, errTooManyRows
}

// withLooseQuotes reads a line with a bare quotation mark, such as `12" pizza,9`. The whole file is not read
// this way, because a quotation mark left open would then silently swallow the rows below it.
func (f *csvFile) withLooseQuotes(record []byte, malformed *csv.ParseError) ([]string, error) {
	if !errors.Is(malformed, csv.ErrBareQuote) {
		return nil, errors.New(`a cell that starts with " must end with one, and double any inside it`)
	}
	reader := newReader(record, f.separator)
	reader.LazyQuotes = true
	return reader.Read()
}
