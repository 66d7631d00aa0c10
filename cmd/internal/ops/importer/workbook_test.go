package importer

import (
	"archive/zip"
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"testing"

	"github.com/xuri/excelize/v2"
)

// workbookOf takes each sheet's name and its cells as CSV, and stores numbers and TRUE as a spreadsheet does.
func workbookOf(t *testing.T, namesAndCells ...string) *excelize.File {
	book := excelize.NewFile()
	for i := 0; i < len(namesAndCells); i += 2 {
		name := namesAndCells[i]
		_, err := book.NewSheet(name)
		must(t, err)
		records, err := newReader([]byte(namesAndCells[i+1]), ',').ReadAll()
		must(t, err)
		for number, record := range records {
			values := make([]any, len(record))
			for column, text := range record {
				values[column] = text
				if value, err := strconv.ParseFloat(text, 64); err == nil {
					values[column] = value
				} else if text == "TRUE" || text == "FALSE" {
					values[column] = text == "TRUE"
				}
			}
			must(t, book.SetSheetRow(name, fmt.Sprint("A", number+1), &values))
		}
	}
	return book
}

func bytesOf(t *testing.T, book *excelize.File) string {
	file, err := book.WriteToBuffer()
	must(t, err)
	return file.String()
}

func TestAnExportGivesTheSameMenuAsAWorkbook(t *testing.T) {
	for _, file := range []string{squareFile, shopifyFile, wooCommerceFile} {
		want, _ := read(t, file, ReadOptions{})
		got, findings := read(t, bytesOf(t, workbookOf(t, "Items", "Our catalogue\n"+file)), ReadOptions{})
		wantNotes(t, findings.Bad)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestACellIsReadByItsValueAndItsUnit(t *testing.T) {
	book := workbookOf(t, "Menu", `id,name,price,tax
7,Rounded,8.95,0.08875
,Sum,0.30000000000000004
,Thousands,1200
,Free,0
,Pounds,3
,Date,45781
,Month,45781
,Truth,TRUE
,Refund,-2
`)
	for cell, format := range map[string]string{
		"A2": "000", "C2": "0", "D2": "0%", "C4": `"$"#,##0`, "C5": `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_)`,
		"C6": `"£"0.00`, "C7": "dd.mm", "C8": "d-mmm", "C10": "0.00;[Red]0.00",
	} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		must(t, err)
		must(t, book.SetCellStyle("Menu", cell, cell, style))
	}
	items, findings := read(t, bytesOf(t, book), ReadOptions{})
	wantItems(t, items[:4], "007: Rounded, , 895", "sum: Sum, , 30", "thousands: Thousands, , 120000", "free: Free, , 0")
	wantPrinted(t, items[0].TaxRate(), "88750")
	wantNotes(t, findings.Bad, `row 6: price: "£3" is in "£"`, `row 7: price: "2025-05-04" is not a number`, `row 8: price: "2025-05-04"`,
		`row 9: price: "TRUE" is not a number`, `row 10: price: "-2" must not be negative`)
}

func TestASheetIsChosenOnlyIfNoOtherFits(t *testing.T) {
	book := workbookOf(t, "Lunch", "name,price\nSoup,4\n", "Dinner", "name,price\nSoup,6\n")
	_, _, err := ReadMenu([]byte(bytesOf(t, book)), ReadOptions{Currency: "USD"}, nil)
	refused(t, err, `the sheets ["Lunch" "Dinner"] all have the columns name, price; choose one with --sheet`)
	items, _ := read(t, bytesOf(t, book), ReadOptions{Layout: Layout{Sheet: "dinner"}})
	wantItems(t, items, "soup: Soup, , 600")
	must(t, book.SetSheetVisible("Dinner", false))
	items, _ = read(t, bytesOf(t, book), ReadOptions{})
	wantItems(t, items, "soup: Soup, , 400")
}

func zipOf(t *testing.T, name string, size int) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	member, err := archive.Create(name)
	must(t, err)
	_, err = member.Write(make([]byte, size))
	must(t, err)
	must(t, archive.Close())
	return file.String()
}

func TestAWorkbookThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	wide := workbookOf(t, "Menu", "name,price\n")
	for number := range maxCells/excelize.MaxColumns + 1 {
		must(t, wide.SetCellValue("Menu", fmt.Sprint("XFD", number+2), "x"))
	}
	for want, file := range map[string]string{
		"unpacks to at most 100 MiB": zipOf(t, "xl/worksheets/sheet1.xml", maxUnpackedBytes+1),
		"more than 5000000 cells":    bytesOf(t, wide),
		"not an .xlsx workbook":      zipOf(t, "products.csv", 10),
		"an .xls workbook":           string(oleSignature),
	} {
		_, _, err := ReadMenu([]byte(file), ReadOptions{Currency: "USD"}, nil)
		refused(t, err, want)
	}
}
