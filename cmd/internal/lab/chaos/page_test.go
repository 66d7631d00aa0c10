package chaos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
)

func TestThePageSumsTheRunUp(t *testing.T) {
	report := &Report{Orders: 4321, Failover: &Failover{Kills: 1}, Page: filepath.Join(t.TempDir(), "report.html")}
	if err := writePage(report, history.NewRecorder().Finish()); err != nil {
		t.Fatal(err)
	}
	if page, err := os.ReadFile(report.Page); err != nil || !strings.Contains(string(page), "4321 orders") {
		t.Errorf("got %v, and:\n%s", err, page)
	}
}
