package importer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// sheet is one of a workbook's sheets, without its empty rows.
type sheet struct {
	name   string
	hidden bool
	rows   []sheetRow
}

type sheetRow struct {
	number int
	cells  []string
}

var (
	zipSignature = []byte("PK\x03\x04")
	// An .xls starts with this, and so does an .xlsx that has a password.
	oleSignature = []byte("\xd0\xcf\x11\xe0")
)

func isWorkbook(file []byte) bool {
	return bytes.HasPrefix(file, zipSignature) || bytes.HasPrefix(file, oleSignature)
}

func readWorkbook(file []byte, s *schema, sheetName string) (*table, error) {
	if bytes.HasPrefix(file, oleSignature) {
		return nil, errors.New("this is an .xls workbook, or has a password; save it as .xlsx without one")
	}
	sheets, err := readSheets(file)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseSheet(sheets, s, sheetName)
	if err != nil {
		return nil, err
	}
	t, err := chosen.table(s)
	if err != nil {
		return nil, err
	}
	t.sheets = sheets
	return t, nil
}

// chooseSheet returns the sheet with a name, or else the only one that has the required columns.
// If none has them, it returns the one that comes closest.
func chooseSheet(sheets []sheet, s *schema, name string) (*sheet, error) {
	if name != "" {
		if named := sheetNamed(sheets, name); named != nil {
			return named, nil
		}
		return nil, fmt.Errorf("there is no sheet %.40q, only %q", name, namesOf(sheets))
	}
	var complete []sheet
	closest := &sheets[0]
	fewestMissing := len(s.required)
	for i := range sheets {
		h, body := sheets[i].findHeader(s)
		if sheets[i].hidden {
			continue
		}
		if len(h.missing) == 0 && len(body) > 0 {
			complete = append(complete, sheets[i])
		}
		if len(h.missing) < fewestMissing {
			closest = &sheets[i]
			fewestMissing = len(h.missing)
		}
	}
	switch len(complete) {
	case 0:
		return closest, nil
	case 1:
		return &complete[0], nil
	default:
		required := strings.Join(s.required, ", ")
		return nil, fmt.Errorf("the sheets %q all have the columns %s; choose one with --sheet", namesOf(complete), required)
	}
}

func sheetNamed(sheets []sheet, name string) *sheet {
	at := slices.IndexFunc(sheets, func(s sheet) bool { return strings.EqualFold(oneLine(s.name), oneLine(name)) })
	if at < 0 {
		return nil
	}
	return &sheets[at]
}

func namesOf(sheets []sheet) []string {
	names := make([]string, len(sheets))
	for i := range sheets {
		names[i] = sheets[i].name
	}
	return names
}

// findHeader returns the row that has the most of the required fields, and the rows below it.
func (sh *sheet) findHeader(s *schema) (best header, body []sheetRow) {
	best.missing = s.required
	for i, r := range sh.rows[:min(len(sh.rows), maxTitleLines+1)] {
		h := s.headerOf(fmt.Sprintf("row %d", r.number), r.cells)
		if len(h.missing) < len(best.missing) {
			best = h
			body = sh.rows[i+1:]
		}
	}
	return best, body
}

func (sh *sheet) table(s *schema) (*table, error) {
	h, body := sh.findHeader(s)
	if err := s.accept(h); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", sh.name, err)
	}
	if len(body) > maxRows {
		return nil, errTooManyRows
	}
	t := &table{export: h.export, columns: h.columns}
	for _, r := range body {
		// A note to the right of the table is no part of it.
		cells := trimmed(r.cells[:min(len(r.cells), len(h.columns))])
		if h.isRow(cells) {
			t.rows = append(t.rows, h.rowOf("row", r.number, cells))
		}
	}
	return t, nil
}
