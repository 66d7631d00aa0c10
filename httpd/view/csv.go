package view

import (
	"bytes"
	"encoding/csv"
	"regexp"

	"github.com/bojanz/currency"
)

// forSpreadsheet writes rows as CSV behind a byte order mark, without which Excel takes UTF-8 for a legacy encoding.
func forSpreadsheet(rows [][]string) ([]byte, error) { return appendCSV([]byte("\uFEFF"), rows) }

func appendCSV(start []byte, rows [][]string) ([]byte, error) {
	file := bytes.NewBuffer(start)
	writer := csv.NewWriter(file)
	writer.UseCRLF = true
	err := writer.WriteAll(rows)
	return file.Bytes(), err
}

// majorUnits writes an amount as a plain decimal number, such as -12.05.
func majorUnits(minor int64, currencyCode string) string {
	amount, _ := currency.NewAmountFromInt64(minor, currencyCode) // the code was checked at start
	return amount.Number()
}

var (
	// A spreadsheet in another locale may start a new cell at any of these separators.
	formulaInside = regexp.MustCompile(`([;,\t\r\n][\s"]*)([=+\-@])`)
	formulaFirst  = regexp.MustCompile(`^[\s"]*[=+\-@]`)
	notAWord      = regexp.MustCompile(`^\PL`)
)

// asText keeps a spreadsheet from taking a person's text for a formula, number or date.
func asText(text string) string {
	return notAWord.ReplaceAllString(formulaInside.ReplaceAllString(text, "$1'$2"), "'$0")
}

// withoutFormula is asText for a file that a bank reads. It leaves alone a name such as "7 Hills", which the bank will match.
func withoutFormula(text string) string {
	return formulaFirst.ReplaceAllString(formulaInside.ReplaceAllString(text, "$1'$2"), "'$0")
}
