package importer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnpackedBytes = 100 << 20
	// Empty cells count too, since a value in the last column costs the file a few bytes and the reader 16,384 cells.
	maxCells = 5_000_000

	// The years from 1950 to 2099, in a spreadsheet's count of days.
	firstDay, lastDay = 18_264, 73_050
)

// shownNumber is a number as a cell's format shows it, with whatever stands on either side, as in "£1,200.50" or "5%".
var shownNumber = regexp.MustCompile(`^(\D*?)(\.?\d[\d.,]*(?:E[-+]\d+)?)(\D*)$`)

// xlsxReader reads sheets, and counts their cells.
type xlsxReader struct {
	book  *excelize.File
	cells int
}

// readSheets returns at least one sheet.
func readSheets(file []byte) ([]sheet, error) {
	// With equal limits, the library unpacks nothing to disk.
	limits := excelize.Options{UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes}
	book, err := excelize.OpenReader(bytes.NewReader(file), limits)
	if err != nil {
		return nil, fmt.Errorf("this is not an .xlsx workbook that unpacks to at most %d MiB: %w", maxUnpackedBytes>>20, err)
	}
	defer book.Close()
	reader := xlsxReader{book: book}
	var sheets []sheet
	for _, name := range book.GetSheetList() {
		rows, err := reader.rowsOf(name)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		visible, _ := book.GetSheetVisible(name)
		sheets = append(sheets, sheet{name: name, hidden: !visible, rows: rows})
	}
	if len(sheets) == 0 {
		return nil, errors.New("this is a zip file, but not an .xlsx workbook; unpack it, or save it as .xlsx")
	}
	return sheets, nil
}

// rowsOf reads a sheet twice over, for what each cell stores and for what it shows.
func (x *xlsxReader) rowsOf(name string) ([]sheetRow, error) {
	storedRows, err := x.book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer storedRows.Close()
	shownRows, err := x.book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer shownRows.Close()
	var rows []sheetRow
	for number := 1; storedRows.Next() && shownRows.Next(); number++ {
		cells, storedErr := storedRows.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := shownRows.Columns()
		if err := errors.Join(storedErr, shownErr); err != nil {
			return nil, fmt.Errorf("row %d: %w", number, err)
		}
		x.cells += 1 + len(cells)
		if x.cells > maxCells {
			return nil, fmt.Errorf("the workbook has more than %d cells", maxCells)
		}
		for i := range min(len(cells), len(shown)) {
			cells[i] = cellText(cells[i], shown[i])
		}
		cells = trimmed(cells)
		if len(cells) > 0 {
			rows = append(rows, sheetRow{number: number, cells: cells})
		}
	}
	return rows, storedRows.Error()
}

// cellText gives a number with the digits that it stores and the unit that it shows. Neither is enough alone:
// a format may show 8.95 as 9, and what is stored for 5% is 0.05, and for a date a count of days.
func cellText(stored, shown string) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || stored == shown {
		return strings.ReplaceAll(stored, "\r", "")
	}
	shown = strings.TrimSpace(shown)
	parts := shownNumber.FindStringSubmatch(shown)
	switch {
	case shown == "TRUE" || shown == "FALSE":
		return shown
	case value < 0 || !strings.ContainsAny(shown, "0123456789"): // an accountant's format shows 0 as a dash
		return decimalOf(value)
	case strings.TrimLeft(shown, "0") == stored: // a code with leading zeros
		return shown
	case strings.Contains(shown, "%"):
		return decimalOf(value*100) + "%"
	case parts != nil && isRounding(parts[2], value):
		return parts[1] + decimalOf(value) + parts[3]
	case value >= firstDay && value <= lastDay:
		// Written in full, a date cannot be taken for a price, as 04.05 could.
		date, _ := excelize.ExcelDateToTime(value, false)
		return date.Format(time.DateOnly)
	default:
		return shown
	}
}

func isRounding(shown string, value float64) bool {
	number, err := strconv.ParseFloat(strings.ReplaceAll(shown, ",", ""), 64)
	return err == nil && (math.Abs(number-value) < 1 || strings.Contains(shown, "E"))
}

// decimalOf keeps the 15 digits that a spreadsheet keeps, so that 8.9499999999999993 is 8.95.
func decimalOf(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
