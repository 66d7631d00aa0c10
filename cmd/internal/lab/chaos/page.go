package chaos

import (
	"bytes"
	_ "embed"
	"os"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/reportstyle"
)

//go:embed page.html
var pageText string

// writePage makes one file that needs no script and no network.
func writePage(report *Report, log *history.Log) error {
	page, err := reportstyle.Parse(pageText)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	data := map[string]any{"Report": report, "Log": log, "Timeline": drawTimeline(log)}
	if err := page.Execute(&text, data); err != nil {
		return err
	}
	return os.WriteFile(report.Page, text.Bytes(), 0o644)
}
