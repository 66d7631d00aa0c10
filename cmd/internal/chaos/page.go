package chaos

import (
	"bytes"
	_ "embed"
	"os"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/look"
)

//go:embed page.html
var pageText string

// writePage makes one file that needs no script and no network.
func writePage(report *Report, log *history.Log) error {
	page, err := look.Parse(pageText)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := page.Execute(&text, map[string]any{"Report": report, "Log": log, "Timeline": drawTimeline(log)}); err != nil {
		return err
	}
	return os.WriteFile(report.Page, text.Bytes(), 0o644)
}
