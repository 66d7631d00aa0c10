package main

import (
	"fmt"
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
	return newBar(description, -1, options...)
}

func newBar(description string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	options = append(options,
		progressbar.OptionSetDescription(description),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
	)
	return progressbar.NewOptions64(total, options...)
}

// stepBars shows a bar for each step of some work in turn, or a spinner where the total is -1.
type stepBars struct {
	step string
	bar  *progressbar.ProgressBar
}

func (s *stepBars) show(step string, done, total int64) {
	if step != s.step {
		s.finish()
		s.step = step
		s.bar = newBar(step, total)
	} else if total != s.bar.GetMax64() && total > 0 {
		s.bar.ChangeMax64(total)
	}
	_ = s.bar.Set64(done)
}

func (s *stepBars) finish() {
	if s.bar != nil {
		_ = s.bar.Finish()
		*s = stepBars{}
	}
}

// printOutcome prints report as JSON, or else a formatted sentence for a person.
func printOutcome(report any, asJSON bool, format string, args ...any) error {
	if asJSON {
		return printJSON(report)
	}
	_, err := fmt.Printf(format+"\n", args...)
	return err
}
