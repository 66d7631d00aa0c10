package main

import (
	"io"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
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

// newSpinner shows on a terminal that work of unknown length is going on.
func newSpinner(description string, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions(-1, append(options,
		progressbar.OptionSetDescription(description), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))...)
}
