// Package importer loads restaurants, zones and menus from the files that people keep them in.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tiffin/raftfsm/refusal"
)

const (
	maxFileBytes = 32 << 20
	maxRows      = 50_000
)

var (
	errTooLarge    = fmt.Errorf("the file is larger than %d MiB", maxFileBytes>>20)
	errTooManyRows = fmt.Errorf("the file has more than %d rows", maxRows)
)

// Layout says where a file keeps its values, if its own titles do not.
type Layout struct {
	Columns map[string]string // the title of each field's column; with "", the field is not read
	Sheet   string            // of a workbook
}

// jsonReader reads the rows of a JSON document.
type jsonReader func(text []byte, s *schema) ([]*row, error)

// readTable reads a workbook, JSON or CSV, which it tells apart by their first bytes.
func readTable(file []byte, s *schema, layout Layout, fromJSON jsonReader) (*table, error) {
	if len(file) > maxFileBytes {
		return nil, errTooLarge
	}
	if err := s.mapColumns(layout.Columns); err != nil {
		return nil, err
	}
	var t *table
	var err error
	if isWorkbook(file) {
		t, err = readWorkbook(file, s, layout.Sheet)
	} else {
		t, err = readTextFile(file, s, fromJSON)
	}
	if err != nil {
		return nil, err
	}
	if len(t.rows) == 0 {
		return nil, errors.New("the file has no rows")
	}
	return t, s.checkMappedColumns()
}

func readTextFile(file []byte, s *schema, fromJSON jsonReader) (*table, error) {
	text, err := decodeText(file)
	if err != nil {
		return nil, err
	}
	if kind := jsontext.Value(text).Kind(); kind != '{' && kind != '[' {
		return readCSV(text, s)
	}
	rows, err := fromJSON(text, s)
	return &table{rows: rows}, err
}

func decodeText(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	if at := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError }); at >= 0 {
		return nil, fmt.Errorf(`line %d is not UTF-8 text; save the file as .xlsx, or as UTF-8 ("CSV UTF-8" in a spreadsheet)`, lineAt(text, at))
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

func decodeDocument(text []byte, into any) error {
	err := json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", lineAt(text, int(syntax.ByteOffset)), syntax.Err)
	} else if err != nil {
		return errors.New(refusal.OfJSON(err).Detail)
	}
	return nil
}
