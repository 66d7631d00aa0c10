package mdrp

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 32 << 20
	maxRows      = 100_000
	// maxTitleLines is how many lines may stand above a header.
	maxTitleLines = 50
	separators    = "\t,;| "
)

// header says where a file's table starts and how it is laid out.
type header struct {
	line      int
	separator rune
	titles    []string
	missing   []string // the wanted columns that it lacks
}

// readTable returns the rows of a file that has the given columns, among any others.
func readTable(path string, columns ...string) ([]*row, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	head, body := findHeader(text, columns)
	switch {
	case len(head.missing) == len(columns):
		return nil, fmt.Errorf("%s:1: there is no header with the columns %q", path, columns)
	case len(head.missing) > 0:
		return nil, fmt.Errorf("%s:%d: the header has no column %q", path, head.line, head.missing[0])
	}
	indexes := map[string]int{}
	for _, column := range columns {
		i := slices.Index(head.titles, fold(column))
		if slices.Contains(head.titles[i+1:], fold(column)) {
			return nil, fmt.Errorf("%s:%d: the header has the column %q twice", path, head.line, column)
		}
		indexes[column] = i
	}
	return readRows(path, head, indexes, body)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("%s: the file is larger than %d MiB", path, maxFileBytes>>20)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s: this is not UTF-8 text; save it as tab-separated UTF-8", path)
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), nil
}

// findHeader returns the line that has the most of the columns, and the text below it.
func findHeader(text []byte, columns []string) (best header, body []byte) {
	best.missing = columns
	for number := 1; number <= maxTitleLines+1 && len(best.missing) > 0; number++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		for _, separator := range separators {
			titles, err := newReader(line, separator).Read()
			if err != nil {
				continue
			}
			for i, title := range titles {
				titles[i] = fold(title)
			}
			isPresent := func(column string) bool { return slices.Contains(titles, fold(column)) }
			missing := slices.DeleteFunc(slices.Clone(columns), isPresent)
			if len(missing) < len(best.missing) {
				best = header{line: number, separator: separator, titles: titles, missing: missing}
				body = text
			}
		}
	}
	return best, body
}

var wordBreaks = strings.NewReplacer(" ", "", "_", "", "-", "")

// fold makes "Ready Time" and "ready_time" the same title.
func fold(title string) string {
	return strings.ToLower(wordBreaks.Replace(strings.TrimSpace(title)))
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// With tabs, trimming would swallow empty cells.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func readRows(path string, head header, indexes map[string]int, body []byte) ([]*row, error) {
	var rows []*row
	reader := newReader(body, head.separator)
	reader.LazyQuotes = true // a name may hold a quotation mark
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%s: below the header: %w", path, err)
		}
		line, _ := reader.FieldPos(0)
		r := &row{path: path, line: head.line + line, indexes: indexes, cells: trimmed(cells)}
		switch {
		case len(r.cells) == 0:
			continue
		case len(r.cells) > len(head.titles):
			r.fail("the row has %d cells and the header only %d", len(r.cells), len(head.titles))
		case len(rows) == maxRows:
			r.fail("the file has more than %d rows", maxRows)
		}
		if r.err != nil {
			return nil, r.err
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s:%d: there are no rows below the header", path, head.line)
	}
	return rows, nil
}

// trimmed drops the space around each cell, and the empty cells at the end.
func trimmed(cells []string) []string {
	used := 0
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if cells[i] != "" {
			used = i + 1
		}
	}
	return cells[:used]
}
