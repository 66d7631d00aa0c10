package main

import (
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func printJSON(report any) error {
	return json.MarshalEncode(jsontext.NewEncoder(os.Stdout, jsontext.WithIndent("  ")), report, json.Deterministic(true))
}

// printReport prints for a person, or with asJSON for a program.
func printReport(report interface{ Print(io.Writer) error }, asJSON bool) error {
	if asJSON {
		return printJSON(report)
	}
	return report.Print(os.Stdout)
}
